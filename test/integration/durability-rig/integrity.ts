import { copyFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { scratchFolder } from '../../rig/served-host.ts';

/** Of a host that has ended. It checks copies, which leaves any recovery to the next host. */
export function expectSoundDatabases(home: string) {
  const copies = scratchFolder();
  try {
    for (const name of readdirSync(home).filter((each) => /\.db(-wal)?$/.test(each)))
      copyFileSync(join(home, name), join(copies, name));
    for (const name of ['hub.db', 'station.db', 'bridges.db']) {
      const copy = new Sqlite(join(copies, name), { fileMustExist: true });
      expect(copy.pragma('integrity_check', { simple: true }), name).toBe('ok');
      expect(copy.pragma('foreign_key_check'), name).toEqual([]);
      copy.close();
    }
  } finally {
    rmSync(copies, { recursive: true });
  }
}
