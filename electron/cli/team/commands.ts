import type { Command } from '../command-line/command.ts';
import { addresses } from './addresses.ts';
import { invitations } from './invitations.ts';
import { invite } from './invite.ts';
import { join } from './join.ts';
import { leave } from './leave.ts';
import { machines } from './machines.ts';
import { migrate } from './migrate.ts';
import { open } from './open.ts';
import { revoke } from './revoke.ts';
import { status } from './status.ts';

export const teamCommands: readonly Command[] = [
  open,
  invite,
  invitations,
  join,
  status,
  addresses,
  machines,
  revoke,
  leave,
  migrate,
];
