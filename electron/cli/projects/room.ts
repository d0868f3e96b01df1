import type { Post } from '#shared/contracts/projects.ts';
import { defineCommand } from '../command-line/command.ts';
import { callAsAgent } from '../connection/as-agent.ts';
import { harmlessJson } from '../output/harmless.ts';
import { roomName } from './parameters.ts';
import { postCount, postText } from './post-text.ts';

/** In posts: each is shown in full, and costs its reader context. */
const defaultLimit = 50;
/** In posts. JSON is for scripts, and cannot say that some were left out, so it gets all that a page holds. */
const mostPosts = 1000;

interface Reading {
  posts: Post[];
  /** Unread posts that are not shown. */
  more: number;
  /** Those before `posts`, which only JSON shows. */
  earlier?: Post[];
}

async function readLatest(written: string, limit: number | undefined): Promise<Reading> {
  const page = await callAsAgent('GET /api/rooms/:room/posts', { room: written, limit: limit ?? mostPosts });
  const earlier = page.posts.reverse();
  const posts = earlier.splice(-(limit ?? defaultLimit));
  return { ...(await markRead(posts)), earlier };
}

/** A read position is one point, so it stays where it is if unread posts lie before those shown. */
async function markRead(posts: Post[]): Promise<Reading> {
  const room = posts[0]?.room;
  if (room === undefined) return { posts, more: 0 };
  const [rooms, self] = await Promise.all([
    callAsAgent('GET /api/rooms', {}),
    callAsAgent('GET /api/whoami', {}),
  ]);
  const unread = rooms.find(({ name }) => name === room)?.unread ?? 0;
  const older = unread - posts.filter(({ from }) => from !== self.instance_id).length;
  if (unread === 0 || older > 0) return { posts, more: Math.max(0, older) };

  const marked = await callAsAgent('POST /api/rooms/:room/read', { room, limit: unread });
  // What was posted meanwhile may now count as read, so it has to be shown too.
  const shown = new Set(posts.map(({ id }) => id));
  return { posts: [...posts, ...marked.posts.filter(({ id }) => !shown.has(id))], more: marked.more };
}

export const room = defineCommand({
  name: 'room',
  summary: 'Show a room’s latest posts, oldest first',
  details:
    'What it shows counts as read, unless older posts are still unread. To catch up without reading anything twice, use unread.',
  parameters: {
    room: roomName,
    unread: { about: 'Only what you have not read, starting with the oldest', type: 'flag' },
    limit: {
      about: `The most to show (default ${defaultLimit}; as JSON and without unread, ${mostPosts})`,
      label: 'N',
      type: 'integer',
      min: 1,
      max: mostPosts,
    },
  },
  examples: ['room general', 'room alice-bob --unread'],
  tool: { effect: 'marks', defaults: { limit: defaultLimit } },
  run: ({ room: name, unread, limit }): Promise<Reading> =>
    unread
      ? callAsAgent('POST /api/rooms/:room/read', { room: name, limit: limit ?? defaultLimit })
      : readLatest(name, limit),
  text({ posts, more }, { unread }) {
    const [first] = posts;
    if (!first) return unread ? 'Nothing is unread there.' : 'Nobody has posted there yet.';
    return [
      `${postCount(posts.length)} in ${first.room}.`,
      ...posts.map(postText),
      ...(more > 0
        ? [`Unread and not shown: ${postCount(more)}. Read on with: sconsole room ${first.room} --unread`]
        : []),
    ].join('\n\n');
  },
  json: ({ earlier = [], posts }) => harmlessJson([...earlier, ...posts]),
});
