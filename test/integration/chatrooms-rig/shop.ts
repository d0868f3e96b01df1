import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import type { ServedHost } from '../../rig/served-host.ts';

export const project = 'shop';

export function message(from: string, subject: string, more: Record<string, string> = {}, body = 'Text.') {
  const fields = { from, to: 'all', time: '2026-03-20 10:00:00 UTC', type: 'message', subject, ...more };
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${value}`);
  return `---\n${lines.join('\n')}\n---\n\n${body}\n`;
}

export const newTask = {
  type: 'task-create',
  goal: 'G',
  phase: 'P',
  assignee: 'bob',
  priority: 'High',
  due: '2026/04/01',
};

/** Every file under a folder, with its bytes. */
export function contentsOf(root: string) {
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).sort();
  const files = paths.filter((path) => statSync(join(root, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(root, path), 'base64')]));
}

/** A copy of the fixture in a host's scratch folder. `host` gives the host that runs now. */
export function openShop(host: () => ServedHost) {
  const folder = join(host().scratch, 'shop');
  cpSync(join(import.meta.dirname, '../../../fixtures/chatrooms/shop'), folder, { recursive: true });
  const read = (path: string) => readFileSync(join(folder, path), 'utf8');
  const write = (path: string, text: string | Buffer) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  const names = (room = 'general') =>
    readdirSync(join(folder, 'chatrooms', room))
      .filter((name) => name.endsWith('.md'))
      .sort();
  const posts = async (room = 'general') => {
    const all = [];
    let after: string | undefined;
    do {
      const page = await host().call('GET /api/rooms/:room/posts', { project, room, limit: 100, after });
      all.push(...page.posts);
      after = page.next ?? undefined;
    } while (after);
    return all.reverse();
  };
  const subjects = async (room?: string) => (await posts(room)).map(({ subject }) => subject);
  const put = (name: string, text: string | Buffer) => write(`chatrooms/general/${name}`, text);
  let markers = 0;
  return {
    folder,
    read,
    write,
    put,
    names,
    posts,
    subjects,
    bridge: (more = {}) => host().call('POST /api/bridges/chatrooms', { folder, project, ...more }),
    status: async () => (await host().call('GET /api/bridges', {}))[0]!,
    tasks: async () => (await host().call('GET /api/board', { project })).tasks,
    board: () => parse(read('tasks/board.yaml')),
    position: (name: string) => JSON.parse(read(`chatrooms/.read-status/${name}.json`)).general,
    setPosition: (name: string, general: string) =>
      write(`chatrooms/.read-status/${name}.json`, JSON.stringify({ general })),
    /** Each file of a room, as a strict YAML reader sees its front matter. */
    files: (room = 'general') =>
      names(room).map((name) => ({
        name,
        ...parse(read(`chatrooms/${room}/${name}`).split(/^---$/m)[1] ?? ''),
      })),
    say: (subject: string, more = {}) =>
      host().call('POST /api/rooms/:room/posts', {
        project,
        room: 'general',
        type: 'message',
        subject,
        ...more,
      }),
    until: (subject: string) => expect.poll(() => subjects()).toContain(subject),
    as: async (agent: string) =>
      host().as((await host().call('POST /api/agents/:agent/tokens', { agent })).token),
    /** Returns once the bridge has been over everything that was written before. */
    async settle() {
      const name = `2026-03-20_1000${String(++markers).padStart(2, '0')}_marker.md`;
      write(`chatrooms/markers/${name}`, message('marker', 'Marker'));
      await expect.poll(() => JSON.parse(read('chatrooms/.read-status/bot.json')).markers).toBe(name);
    },
  };
}
