import { Kysely, sql, SqliteDialect } from 'kysely';
import { openDatabase, schemaVersion } from '../../storage/sqlite.ts';
import { createRelay } from './migrations/001-relay.ts';
import { addFiles } from './migrations/002-files.ts';
import { addSharedProjects } from './migrations/003-projects.ts';
import type { TeamDatabase, TeamTables } from './tables.ts';

/** Append only: a database's format number is how many of these it has had. */
const migrations = [createRelay, addFiles, addSharedProjects];

export const teamFormat = migrations.length;

export async function openTeamDatabase(path: string): Promise<TeamDatabase> {
  const sqlite = openDatabase(path, 'FULL', teamFormat);
  const db = new Kysely<TeamTables>({ dialect: new SqliteDialect({ database: sqlite }) });
  const applied = schemaVersion(sqlite);
  if (applied === migrations.length) return db;
  try {
    await db.transaction().execute(async (trx) => {
      for (const migrate of migrations.slice(applied)) await migrate(trx as unknown as Kysely<unknown>);
      await sql`pragma user_version = ${sql.lit(migrations.length)}`.execute(trx);
    });
    return db;
  } catch (error) {
    await db.destroy();
    throw error;
  }
}
