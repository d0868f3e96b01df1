import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { freshSchema, query } from './postgres.ts';

/** Set in vitest's `postgres` project, which runs the team hub's tests a second time. */
export const suiteCluster = process.env.SCONSOLE_TEST_POSTGRES;

const databases = new Map<string, Record<string, string>>();

/** What puts a team hub in this folder on the database under test. The same folder gets the same again. */
export async function databaseEnvironment(folder: string): Promise<Record<string, string>> {
  if (suiteCluster && !databases.has(folder))
    databases.set(folder, { SCONSOLE_DATABASE_URL: await freshSchema(suiteCluster) });
  return databases.get(folder) ?? {};
}

/** Runs SQL on a host's team database, whichever it is. A `select` gives its rows. */
export async function inTeamDatabase(
  { home, env }: { home: string; env: Record<string, string> },
  text: string,
): Promise<any[]> {
  if (env.SCONSOLE_DATABASE_URL) return query(env.SCONSOLE_DATABASE_URL, text);
  const database = new Sqlite(join(home, 'team/team.db'));
  try {
    if (text.startsWith('select')) return database.prepare(text).all();
    database.exec(text);
    return [];
  } finally {
    database.close();
  }
}
