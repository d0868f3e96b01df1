import { defineCommand } from '../command-line/command.ts';
import { callAsAgent } from '../connection/as-agent.ts';
import { collectPages } from '../connection/pages.ts';
import { messageCount } from '../output/words.ts';
import { messageText } from './message-text.ts';

/** In messages: each is shown in full, and costs its reader context. */
const defaultLimit = 20;

export const search = defineCommand({
  name: 'search',
  summary: 'Find mail that you sent or received, newest first',
  parameters: {
    text: { about: 'What the subject or body holds', place: 'positional', required: true },
    limit: { about: `The most to show (default ${defaultLimit})`, label: 'N', type: 'integer', min: 1 },
  },
  examples: ['search "schema change" --limit 5'],
  tool: { effect: 'reads' },
  run: ({ text, limit = defaultLimit }) =>
    collectPages(async (position) => {
      const { messages, next } = await callAsAgent('GET /api/search', { text, ...position });
      return { items: messages, next };
    }, limit),
  text(messages, { limit = defaultLimit }) {
    const more = messages.length === limit ? ' There may be more: raise the limit.' : '';
    return [`Found ${messageCount(messages.length)}.${more}`, ...messages.map(messageText)].join('\n\n');
  },
});
