import { isBlocked } from '../approvals/gate.ts';
import type { Hub } from '../hub.ts';
import { deliver, type Letter } from '../mail/deliver.ts';
import type { Change } from '../storage/store.ts';
import type { LoggedPost } from './ledger/records.ts';
import { foreignOwnerOf } from './visibility.ts';

/** Run once for each post newly stored on this hub. It puts the post in the inboxes here that it concerns. */
export async function announcePosts(hub: Hub, change: Change, posts: LoggedPost[]): Promise<void> {
  for (const post of posts) await deliver(hub, change, lettersFor(hub, post));
  for (const project of new Set(posts.map((post) => post.project)))
    change.afterCommit(() => hub.events.emit('project', project));
}

function lettersFor(hub: Hub, post: LoggedPost): Letter[] {
  const { directory } = hub;
  const sender = post.author.kind === 'bot' ? directory.bot : directory.find(post.author.id);
  const origin = directory.findOwner(foreignOwnerOf(hub, post.author) ?? directory.machine.owner.id);
  // Mail needs a sender that this machine has heard of. The post is still in its room.
  if (!sender || !origin || post.notify.length === 0) return [];
  const content = inboxText(post);
  return post.notify
    .flatMap((id) => directory.find(id) ?? [])
    .filter(
      ({ machine, retired, kind, project }) =>
        machine.local && !retired && (kind === 'human' || project === post.project),
    )
    .map((recipient): Letter => ({
      id: post.id,
      kind: 'post',
      sender,
      recipient,
      originOwnerId: origin.id,
      channel: sender.machine.local ? post.channel : 'team',
      thread: post.id,
      replyTo: null,
      forwardOf: null,
      subject: post.subject,
      content,
      attachments: post.attachments,
      ring: true,
      key: null,
      createdAt: post.createdAt,
    }))
    .filter((letter) => !isBlocked(hub, letter));
}

function inboxText({ room, type, to, fields, answer, content }: LoggedPost): string {
  const facts = Object.entries({
    room,
    type,
    to: to?.name ?? 'all',
    ...fields,
    ...(answer && { bot: answer }),
  });
  const head = facts.map(([name, value]) => `${name}: ${value.replaceAll('\n', '\n  ')}`);
  return [head.join('\n'), content].filter(Boolean).join('\n\n');
}
