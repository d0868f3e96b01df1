import type { Command } from '../command-line/command.ts';

export const containerCommands: readonly Command[] = [];
