import type Sqlite from 'better-sqlite3';
import { onRollback } from './commit.ts';

/** A small map that a bridge keeps across restarts. It reads from memory, and writes only what changes. */
export class Memos<Value> {
  readonly #values = new Map<string, Value>();
  readonly #put: (key: string, json: string) => void;
  readonly #drop: (key: string) => void;

  constructor(database: Sqlite.Database, bridgeId: string, topic: string) {
    const rows = database
      .prepare<string[], { key: string; value: string }>(
        'select key, value from memos where bridge_id = ? and topic = ?',
      )
      .all(bridgeId, topic);
    for (const { key, value } of rows) this.#values.set(key, JSON.parse(value) as Value);
    const put = database.prepare('insert or replace into memos values (?, ?, ?, ?)');
    const drop = database.prepare('delete from memos where bridge_id = ? and topic = ? and key = ?');
    this.#put = (key, json) => void put.run(bridgeId, topic, key, json);
    this.#drop = (key) => void drop.run(bridgeId, topic, key);
  }

  get size(): number {
    return this.#values.size;
  }

  get(key: string | number): Value | undefined {
    return this.#values.get(String(key));
  }

  entries(): [string, Value][] {
    return [...this.#values];
  }

  /** Undefined removes the key. */
  set(key: string | number, value: Value | undefined): void {
    const before = this.get(key);
    if (JSON.stringify(value) === JSON.stringify(before)) return;
    if (value === undefined) this.#drop(String(key));
    else this.#put(String(key), JSON.stringify(value));
    this.#remember(String(key), value);
    onRollback(() => this.#remember(String(key), before));
  }

  #remember(key: string, value: Value | undefined): void {
    if (value === undefined) this.#values.delete(key);
    else this.#values.set(key, value);
  }
}
