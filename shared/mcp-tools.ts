/** The MCP tools that touch no file, so a launched agent may call them without a permission prompt. */
export const preAllowedTools: readonly string[] = [
  'whoami',
  'discover',
  'send',
  'inbox',
  'read',
  'reply',
  'forward',
  'ack',
  'status',
  'wait',
  'search',
  'dispatch',
  'ask',
  'files',
];
