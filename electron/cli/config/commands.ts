import type { Command } from '../command-line/command.ts';
import { get } from './get.ts';
import { list } from './list.ts';
import { set } from './set.ts';
import { unset } from './unset.ts';

export const configCommands: readonly Command[] = [list, get, set, unset];
