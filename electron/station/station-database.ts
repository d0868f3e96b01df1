import type Sqlite from 'better-sqlite3';
import { checkDatabase, openDatabase, schemaVersion } from '../storage/sqlite.ts';

/** Append only: a database's format number is how many of these it has had. */
const migrations = [
  `create table decisions (
     id integer primary key autoincrement,
     agent_id integer not null,
     time integer not null,
     last_time integer not null,
     decision text not null,
     code text not null,
     outcome text,
     repeats integer not null default 1,
     evidence text not null,
     moment text not null
   );
   create index decisions_by_agent on decisions (agent_id, id);
   create table memos (key text primary key, value text not null);`,
];

export function checkStationDatabase(path: string): void {
  checkDatabase(path, migrations.length);
}

/** It holds no mail, so it need not wait for the disk: a power cut may cost the last few log entries. */
export function openStationDatabase(path: string): Sqlite.Database {
  checkStationDatabase(path);
  const database = openDatabase(path, 'NORMAL');
  database.transaction(() => {
    const pending = migrations.slice(schemaVersion(database));
    for (const migration of pending) database.exec(migration);
    if (pending.length > 0) database.pragma(`user_version = ${migrations.length}`);
  })();
  return database;
}
