/** The least that a durable send can cost on Node: no routing, token or validation, and one insert in a shared commit. */
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import Sqlite from 'better-sqlite3';

const database = new Sqlite(process.argv[2]);
database.pragma('journal_mode = WAL');
database.pragma('synchronous = FULL');
database.exec('create table messages (id integer primary key, recipient text, content text)');
const insert = database.prepare('insert into messages (recipient, content) values (?, ?)');

let waiting: { to: string; content: string; response: ServerResponse }[] = [];
const store = database.transaction(() =>
  waiting.map(({ to, content }) => insert.run(to, content).lastInsertRowid),
);

function flush(): void {
  const ids = store();
  waiting.forEach(({ response }, index) => response.end(JSON.stringify({ id: ids[index] })));
  waiting = [];
}

const server = createServer((request, response) => {
  const chunks: Buffer[] = [];
  request.on('data', (chunk: Buffer) => chunks.push(chunk));
  request.on('end', () => {
    const { to, content } = JSON.parse(Buffer.concat(chunks).toString()) as { to: string; content: string };
    if (waiting.push({ to, content, response }) === 1) setImmediate(flush);
  });
});
server.keepAliveTimeout = 0;
server.listen(0, '127.0.0.1', () => console.log(String((server.address() as AddressInfo).port)));
