import type { Command } from '../command-line/command.ts';
import { status } from './status.ts';
import { off, on } from './switch.ts';

export const metricsCommands: readonly Command[] = [on, off, status];
