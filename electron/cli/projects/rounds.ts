import { defineCommand, type Command } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { roomName } from './parameters.ts';
import { roundText } from './round-text.ts';

const project = { about: 'The project (default `default`)', label: 'NAME' } as const;
const where = { room: { about: 'The room (default `general`)', place: 'positional' }, project } as const;

const start = defineCommand({
  name: 'round start',
  summary: 'Have agents take turns in a room',
  details:
    'In each round they plan and claim in this order, then work in this order. The bot applies their task posts when a phase ends. Rounds go on until you stop them.',
  parameters: {
    room: roomName,
    order: {
      about: 'The agents, in order',
      type: 'list',
      place: 'positional',
      label: 'AGENT',
      required: true,
    },
    project,
  },
  examples: ['round start general alice bob carol'],
  run: (input) => callAsOwner('PUT /api/rooms/:room/round', input),
  text: (round) => `Started: ${roundText(round)}.`,
});

const skip = defineCommand({
  name: 'round skip',
  summary: 'Pass the turn to the next agent',
  parameters: where,
  examples: ['round skip', 'round skip design --project shop'],
  run: ({ room = 'general', ...input }) =>
    callAsOwner('POST /api/rooms/:room/round/skip', { room, ...input }),
  text: (round) => `Skipped. Now: ${roundText(round)}.`,
});

const stop = defineCommand({
  name: 'round stop',
  summary: 'Stop the rounds in a room',
  parameters: where,
  examples: ['round stop'],
  run: ({ room = 'general', ...input }) => callAsOwner('DELETE /api/rooms/:room/round', { room, ...input }),
  text: () => 'Stopped. The bot has applied what waited, and now applies each post at once.',
});

export const roundCommands: readonly Command[] = [start, skip, stop];
