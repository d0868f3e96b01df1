import { defineCommand } from '../command-line/command.ts';
import { callAsAgent } from '../connection/as-agent.ts';
import { collectPages } from '../connection/pages.ts';
import { harmlessJson } from '../output/harmless.ts';
import { mailboxText, type Mailbox } from './message-text.ts';

export const inbox = defineCommand({
  name: 'inbox',
  summary: 'Show your unhandled mail in full, oldest first',
  details:
    'Looking does not mark mail handled: only ack, or reply with done, does. The coordinator also sees whose mail waits for a dispatch.',
  parameters: {},
  examples: ['inbox'],
  tool: { effect: 'reads' },
  async run(): Promise<Mailbox> {
    let waiting: Mailbox['waiting'];
    const messages = await collectPages(async (position) => {
      const page = await callAsAgent('GET /api/inbox', position);
      waiting ??= page.waiting;
      return { items: page.messages, next: page.next };
    });
    return { messages, waiting };
  },
  text: (mailbox) => mailboxText(mailbox, 'Your inbox is empty.'),
  json: ({ messages }) => harmlessJson(messages),
});
