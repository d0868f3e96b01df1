import type { Command } from '../command-line/command.ts';

export const fileCommands: readonly Command[] = [];
