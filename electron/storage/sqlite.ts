import { existsSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { codeOf, messageOf } from '#shared/errors.ts';

/** Refuses a database that is damaged or from a later release. It opens the file read-only. */
export function checkDatabase(path: string, latestVersion: number): void {
  if (!existsSync(path)) return;
  let version: number;
  let database: Sqlite.Database | undefined;
  try {
    database = new Sqlite(path, { readonly: true });
    version = schemaVersion(database);
    database.prepare('select count(*) from sqlite_schema').get();
  } catch (error) {
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? '')) throw error;
    throw new Error(
      `${path} is damaged (${messageOf(error)}) and was left as it is. Put a backup in its place, or move it away to start empty.`,
      { cause: error },
    );
  } finally {
    database?.close();
  }
  if (version > latestVersion) {
    throw new Error(
      `${path} was written by a newer Sconsole (format ${version}; this one reads up to ${latestVersion}) and was left as it is. Update Sconsole, or set SCONSOLE_HOME to another folder.`,
    );
  }
}

export function openDatabase(path: string, synchronous: 'FULL' | 'NORMAL'): Sqlite.Database {
  const database = new Sqlite(path);
  database.pragma('journal_mode = WAL');
  database.pragma(`synchronous = ${synchronous}`);
  database.pragma('foreign_keys = ON');
  return database;
}

/** The number of migrations that have been applied. */
export function schemaVersion(database: Sqlite.Database): number {
  return database.pragma('user_version', { simple: true }) as number;
}
