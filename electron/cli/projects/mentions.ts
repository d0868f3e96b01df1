import { defineCommand } from '../command-line/command.ts';
import { callAsAgent } from '../connection/as-agent.ts';
import { collectPages } from '../connection/pages.ts';
import { postCount, postText } from './post-text.ts';

export const mentions = defineCommand({
  name: 'mentions',
  summary: 'Show the unhandled posts that mention, address or assign you, oldest first',
  details: 'They are in your inbox too, and stay in both until you ack them.',
  parameters: {},
  examples: ['mentions'],
  tool: { effect: 'reads' },
  run: () =>
    collectPages(async (position) => {
      const { posts, next } = await callAsAgent('GET /api/mentions', position);
      return { items: posts, next };
    }),
  text: (posts) =>
    posts.length === 0
      ? 'No post waits for you.'
      : [
          `${postCount(posts.length)} to handle.`,
          ...posts.map(postText),
          'Answer in the room with post, if an answer is needed. Then mark each handled: sconsole ack ID…',
        ].join('\n\n'),
});
