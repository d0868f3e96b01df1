import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf } from '#shared/errors.ts';
import { databases } from '../databases.ts';

// A restore turns time back here, and nowhere else. The statements name only what the first release had.

interface Rewind {
  file: string;
  /** Tables whose numbers others hold: inbox cursors, the team hub's receipts, and confirmations of parcels. */
  numbered: string[];
  /** Finds the machine that the database is of. */
  whose: string;
  /** What must outlast the restore, taken from the `present` database. */
  carried: Carry[];
}

interface Carry {
  read: string;
  /** Each runs for every row that was read. */
  writes: string[];
}

const raiseCounter = (where: string): string =>
  `insert into counters (project, name, value) select @project, @name, @value where ${where}
   on conflict (project, name) do update set value = max(value, excluded.value)`;

const rewinds: Rewind[] = [
  {
    file: databases.hub.file,
    numbered: ['deliveries', 'outbox'],
    whose: 'select id from machines where is_local',
    // A shared project's counters come from the team hub.
    carried: [
      {
        read: 'select project, name, value from counters where project not in (select project from replicas where joined)',
        writes: [raiseCounter('true')],
      },
      {
        read: 'select id from revoked_tokens',
        writes: [
          'delete from tokens where id = @id',
          'insert or ignore into revoked_tokens (id) values (@id)',
        ],
      },
    ],
  },
  {
    file: databases.team.file,
    numbered: ['parcels'],
    whose: 'select id from machines where is_hub',
    carried: [
      {
        read: 'select project, name, value from counters',
        writes: [raiseCounter('@project in (select name from shared_projects)')],
      },
      // A machine's ids stay reserved when it is revoked or leaves. Its mail was bounced then.
      {
        read: 'select distinct machine_id as id from party_ids where machine_id not in (select id from machines)',
        writes: [
          'delete from machines where id = @id and not is_hub',
          "delete from parcels where to_machine = @id or (from_machine = @id and type = 'decision')",
          "update stamps set stamp = lower(hex(randomblob(8))) where view in ('directory', 'presence:' || @id)",
        ],
      },
      // One that has joined again has a new credential, and the earlier one must not come back.
      {
        read: 'select id, credential_hash from machines',
        writes: ['update machines set credential_hash = @credential_hash where id = @id and not is_hub'],
      },
      {
        read: 'select json_group_array(id) as unused from invitations where not used',
        writes: [
          'delete from invitations where not used and id not in (select value from json_each(@unused))',
        ],
      },
      // Their senders have let go of them, so this is the only copy that is still on its way.
      {
        read: 'select id, to_machine, from_machine, type, bytes, sender, parcel from parcels',
        writes: [
          `insert or ignore into parcels (id, to_machine, from_machine, type, bytes, sender, parcel)
          select @id, @to_machine, @from_machine, @type, @bytes, @sender, @parcel
          where @to_machine in (select id from machines)`,
        ],
      },
    ],
  },
];

/** Readies restored databases to take the place of the present ones, which nothing may be writing. It can be repeated. */
export function prepareRewind(restored: string, home: string): void {
  for (const rewind of rewinds) {
    if (!existsSync(join(restored, rewind.file))) continue;
    const database = new Sqlite(join(restored, rewind.file));
    try {
      database.transaction(() => {
        carryOver(database, join(home, rewind.file), rewind);
        for (const table of rewind.numbered) skipUsedNumbers(database, table);
      })();
    } finally {
      database.close();
    }
  }
}

/** By the clock, since the data that used them may be lost: no host gives 100 a millisecond, and 15 digits fit a cursor. */
function skipUsedNumbers(database: Sqlite.Database, table: string): void {
  const used = database
    .prepare('delete from sqlite_sequence where name = ? returning seq')
    .pluck()
    .get(table);
  const next = BigInt(Math.max(Number(used ?? 0), Date.now() * 100));
  database.prepare('insert into sqlite_sequence (name, seq) values (?, ?)').run(table, next);
}

function carryOver(database: Sqlite.Database, presentPath: string, { whose, carried }: Rewind): void {
  if (!existsSync(presentPath)) return;
  unlessUnreadable(() => {
    const present = new Sqlite(presentPath, { readonly: true });
    try {
      if (present.prepare(whose).pluck().get() !== database.prepare(whose).pluck().get()) return;
      for (const carry of carried) unlessUnreadable(() => copyRows(present, database, carry));
    } finally {
      present.close();
    }
  });
}

function copyRows(from: Sqlite.Database, to: Sqlite.Database, { read, writes }: Carry): void {
  const statements = writes.map((text) => to.prepare(text));
  for (const row of from.prepare(read).safeIntegers().iterate())
    for (const statement of statements) statement.run(row);
}

function unlessUnreadable(work: () => void): void {
  try {
    work();
  } catch (error) {
    // Damage is the usual reason for a restore. What could be read is kept.
    if (!/^SQLITE_(CORRUPT|NOTADB|ERROR|CANTOPEN|IOERR_(SHORT_)?READ)/.test(codeOf(error) ?? '')) throw error;
  }
}
