import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { RolldownOutput } from 'rolldown';
import { dist } from './bootstrap/layout.cjs';

const halves = ['node', 'renderer'] as const;
type Half = (typeof halves)[number];

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** Each half keeps its own list, so that building one does not drop the other's notices. */
const listOf = (half: Half): string => join(dist, `.notices-${half}.json`);

/** Writes the licences of the packages that these bundles took code, styles or fonts from. */
export function writeNotices(half: Half, base: string, bundles: RolldownOutput[]): void {
  const files = bundles
    .flatMap(({ output }) => output)
    .flatMap((file) => (file.type === 'chunk' ? file.moduleIds : file.originalFileNames));
  const folders = new Set(files.flatMap((file) => packageFolderOf(base, file) ?? []));
  writeFileSync(listOf(half), JSON.stringify([...folders].map(noticeOf)));

  const lists = halves.map(listOf).filter((list) => existsSync(list));
  const notices = new Set(lists.flatMap((list) => JSON.parse(readFileSync(list, 'utf8')) as string[]));
  const heading =
    'Sconsole’s bundles hold parts of the packages below. ' +
    'better-sqlite3, node-pty and Electron are not bundled, and come with their own licence files.';
  const text = [heading, ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n`);
  writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), `${text}\n`);
}

function packageFolderOf(base: string, file: string): string | undefined {
  const folder = /^[^\0]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file.replaceAll('\\', '/'))?.[0];
  return folder && resolve(base, folder);
}

function noticeOf(folder: string): string {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;
  const { name, version, license, author } = manifest;
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} is bundled, but states no licence.`);
  const by = typeof author === 'object' ? author.name : author;
  const unwritten = `The package names its licence but holds no copy of it.${by ? ` Its author is ${by}.` : ''}`;
  const title = `${name} ${version}${license ? ` (${license})` : ''}`;
  return [title, ...(texts.length > 0 ? texts : [unwritten])].join('\n\n');
}
