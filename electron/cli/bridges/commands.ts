import type { Command } from '../command-line/command.ts';

export const bridgeCommands: readonly Command[] = [];
