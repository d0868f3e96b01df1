import type Sqlite from 'better-sqlite3';
import { openMigrated } from '../storage/sqlite.ts';

/** Append only: a database's format number is how many of these it has had. */
const migrations = [
  `create table bridges (
     id text primary key,
     kind text not null,
     folder text not null,
     adopted integer not null default 0,
     removed integer not null default 0
   );
   create table files (
     bridge_id text not null references bridges (id),
     path text not null,
     state text not null,
     name text not null,
     message_id text,
     digest text,
     sender text,
     turn text,
     letter text,
     primary key (bridge_id, path)
   );
   create index files_by_state on files (bridge_id, state, turn);
   create index files_by_name on files (bridge_id, name);
   create index files_by_message on files (bridge_id, message_id);
   create table memos (
     bridge_id text not null references bridges (id),
     topic text not null,
     key text not null,
     value text not null,
     primary key (bridge_id, topic, key)
   );`,
  `alter table bridges add column project text;
   create table room_files (
     id integer primary key autoincrement,
     bridge_id text not null references bridges (id),
     version text not null
   );`,
];

export interface BridgeRecord {
  id: string;
  kind: 'volume' | 'chatrooms';
  folder: string;
  project: string | null;
  /** Whether what the folder held at set-up has been taken in as history. */
  adopted: 0 | 1;
  /** The record stays, so that bridging the folder again imports nothing twice. */
  removed: 0 | 1;
}

export const bridgesFormat = migrations.length;

export function openBridgesDatabase(path: string): Sqlite.Database {
  return openMigrated(path, 'FULL', migrations);
}

export function listBridges(database: Sqlite.Database): BridgeRecord[] {
  return database.prepare<[], BridgeRecord>('select * from bridges order by rowid').all();
}

export function saveBridge(database: Sqlite.Database, record: BridgeRecord): void {
  database
    .prepare(
      `insert into bridges values (@id, @kind, @folder, @adopted, @removed, @project)
       on conflict (id) do update set folder = @folder, adopted = @adopted, removed = @removed`,
    )
    .run(record);
}
