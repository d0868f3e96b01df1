import type { Command } from '../command-line/command.ts';
import { ack } from './ack.ts';
import { ask } from './ask.ts';
import { discover } from './discover.ts';
import { dispatch } from './dispatch.ts';
import { forward } from './forward.ts';
import { hook } from './hook.ts';
import { inbox } from './inbox.ts';
import { read } from './read.ts';
import { reply } from './reply.ts';
import { search } from './search.ts';
import { send } from './send.ts';
import { status } from './status.ts';
import { wait } from './wait.ts';
import { whoami } from './whoami.ts';

export const mailCommands: readonly Command[] = [
  whoami,
  discover,
  send,
  inbox,
  read,
  reply,
  forward,
  ack,
  status,
  wait,
  search,
  dispatch,
  ask,
  hook,
];
