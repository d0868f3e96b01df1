import { expect, test } from 'vitest';
import { agentConnection } from '../../../electron/cli/connection/as-agent.ts';
import { collectPages } from '../../../electron/cli/connection/pages.ts';
import { explainUnreachable } from '../../../electron/cli/connection/unreachable.ts';

const explain = (code: string, env = {}) =>
  explainUnreachable(Object.assign(new Error(code), { code }), 'http://127.0.0.1:1', env);

test('the server has a default, and the token has none', () => {
  expect(agentConnection({ SCONSOLE_TOKEN: 't\r\n' })).toEqual({ url: 'http://127.0.0.1:58091', token: 't' });
  expect(() => agentConnection({ AGENT_INSTANCE_ID: '123456' })).toThrow('never guessed');
});

test('a malformed server or token is named, and the token is not echoed', () => {
  expect(() => agentConnection({ SCONSOLE_TOKEN: 't', SCONSOLE_SERVER: 'localhost:1' })).toThrow(
    'SCONSOLE_SERVER is "localhost:1"',
  );
  expect(() => agentConnection({ SCONSOLE_TOKEN: 'secret word' })).toThrow(
    /^SCONSOLE_TOKEN holds(?!.*secret)/,
  );
});

test.each([
  ['EPERM', {}],
  ['EACCES', {}],
  ['ENETUNREACH', {}],
  ['ECONNREFUSED', { CODEX_SANDBOX_NETWORK_DISABLED: '1' }],
  ['ECONNREFUSED', { AGENT_INSTANCE_ID: '123456' }],
])('%s with %j names the sandbox and the remedy', (code, env) => {
  const error = explain(code, env);
  expect(error.code).toBe('sandboxed');
  expect(error.message).toMatch(/sandbox.*MCP tools.*allow loopback/);
});

test('a refused connection with no sign of a sandbox says that no host answers', () => {
  expect(explain('ECONNREFUSED').message).toContain('No Sconsole host answers');
});

test.each([
  [undefined, 2500],
  [1200, 1200],
  [3, 3],
])('pages are followed up to a limit of %s', async (most, expected) => {
  const all = Array.from({ length: 2500 }, (_, index) => index);
  const items = await collectPages(async ({ limit, after = '0' }) => {
    const end = Number(after) + limit;
    return { items: all.slice(Number(after), end), next: end < all.length ? String(end) : null };
  }, most);
  expect(items).toEqual(all.slice(0, expected));
});
