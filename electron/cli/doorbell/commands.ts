import type { Command } from '../command-line/command.ts';
import { coordinator } from './coordinator.ts';
import { explain } from './explain.ts';
import { judge } from './judge.ts';
import { log } from './log.ts';
import { resume } from './resume.ts';
import { status } from './status.ts';
import { switchCommand } from './switch.ts';
import { unattended } from './unattended.ts';

export const doorbellCommands: readonly Command[] = [
  status,
  explain,
  log,
  switchCommand('on'),
  switchCommand('off'),
  coordinator,
  resume,
  unattended,
  judge,
];
