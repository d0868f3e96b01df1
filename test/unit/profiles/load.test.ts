import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadProfiles } from '../../../electron/station/profiles/load.ts';

const shipped = loadProfiles().profiles;

function loadWith(name: string, content: object | string) {
  const folder = mkdtempSync(join(tmpdir(), 'sconsole-profiles-'));
  const saved = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
  writeFileSync(join(folder, name), saved);
  const loaded = loadProfiles(folder);
  rmSync(folder, { recursive: true });
  return loaded;
}

test('a missing folder leaves the built-in profiles, of which only the shell is never rung', () => {
  const { profiles, problems } = loadProfiles(join(tmpdir(), 'sconsole-no-such-folder'));
  expect([...profiles.keys()]).toEqual(['claude-code', 'codex', 'gemini', 'opencode', 'practice', 'shell']);
  expect([...profiles.values()].filter(({ rings }) => !rings).map(({ id }) => id)).toEqual(['shell']);
  expect(problems.size).toBe(0);
});

test('an override changes only what it names, and extra rules join the built-in ones', () => {
  const extraRules = [{ name: 'Mine', state: 'working', in: 'footer', match: 'deploying' }];
  const codex = loadWith('codex.json', { timing: { settleMs: 5 }, extraRules }).profiles.get('codex')!;
  const before = shipped.get('codex')!;
  expect(codex.timing).toEqual({ ...before.timing, settleMs: 5 });
  expect(codex.rules).toEqual([...before.rules, { ...extraRules[0], match: /deploying/mu }]);
});

test('a new CLI can extend a built-in one, from a file saved as UTF-16', () => {
  const file = Buffer.from(
    `\ufeff${JSON.stringify({ extends: 'gemini', command: ['fork'] })}\r\n`,
    'utf16le',
  );
  expect(loadWith('fork.json', file).profiles.get('fork')).toMatchObject({
    id: 'fork',
    label: 'fork',
    command: ['fork'],
    checkedVersions: [],
    box: shipped.get('gemini')!.box,
  });
});

test.each([
  ['codex', { timing: { settleMs: 'soon' } }, 'timing.settleMs'],
  ['codex', { timng: {} }, 'timng'],
  ['codex', { id: 'other' }, 'id: must be "codex"'],
  ['codex', { extraRules: [{ name: 'a', state: 'dialog', in: 'box', match: '(' }] }, 'extraRules[0].match'],
  ['codex', { rules: [{ name: 'a', state: 'idle', in: 'title', match: 'x' }] }, 'rules[0].state'],
  ['codex', '{"label": ', 'is not JSON'],
  ['codex', '[]', 'expected object'],
  ['mine', { extends: 'nobody' }, 'extends'],
  ['mine', { process: 'mine' }, 'box: is needed to ring'],
])('a bad %s.json (%j) is reported by file and field, and changes nothing', (id, content, fault) => {
  const { profiles, problems } = loadWith(`${id}.json`, content);
  expect(problems.get(id)).toContain(`${id}.json: `);
  expect(problems.get(id)).toContain(fault);
  expect(profiles).toEqual(shipped);
});

test.each([
  ['claude-code', ['claude', '/usr/lib/node_modules/@anthropic-ai/claude-code/cli.js']],
  ['codex', ['/opt/vendor/bin/codex', 'codex.js']],
  ['gemini', ['/usr/local/bin/gemini', 'gemini.js']],
  ['opencode', ['opencode', '.opencode']],
  ['practice', ['/app/dist/practice.cjs']],
])('%s knows its own process, and no wrapper', (id, words) => {
  const wrappers = ['bash', 'node', '-lc', `${words[0]}; exec bash`];
  expect([...words, ...wrappers].filter((word) => new RegExp(shipped.get(id)!.process).test(word))).toEqual(
    words,
  );
});
