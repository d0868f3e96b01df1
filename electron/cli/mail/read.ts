import { defineCommand } from '../command-line/command.ts';
import { callAsAgent } from '../connection/as-agent.ts';
import { harmlessJson } from '../output/harmless.ts';
import { messageId } from './draft.ts';
import { howToHandle, messageText } from './message-text.ts';

export const read = defineCommand({
  name: 'read',
  summary: 'Show one message that you sent or received',
  parameters: { id: messageId },
  examples: ['read msg_1767225600_0123456789abcdef'],
  tool: { effect: 'reads' },
  async run({ id }) {
    const message = await callAsAgent('GET /api/messages/:id', { id });
    const self = await callAsAgent('GET /api/whoami', {});
    return { message, toHandle: message.to === self.instance_id && message.status !== 'handled' };
  },
  text: ({ message, toHandle }) => messageText(message) + (toHandle ? `\n\n${howToHandle([message])}` : ''),
  json: ({ message }) => harmlessJson(message),
});
