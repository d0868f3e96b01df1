import type { Command } from '../command-line/command.ts';
import { forget, link, renumber } from './agents.ts';
import { chatrooms } from './chatrooms.ts';
import { list, remove, volume } from './folders.ts';
import { installSkills } from './skills.ts';

export const bridgeCommands: readonly Command[] = [
  volume,
  chatrooms,
  list,
  remove,
  link,
  forget,
  renumber,
  installSkills,
];
