import type { Command } from '../command-line/command.ts';
import { status } from './status.ts';
import { off, on } from './switch.ts';
import { revoke, token } from './tokens.ts';

export const containerCommands: readonly Command[] = [on, off, status, token, revoke];
