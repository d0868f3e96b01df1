import type { Command } from '../command-line/command.ts';
import { backup } from './backup.ts';
import { exportRecords } from './export.ts';
import { restore } from './restore.ts';

export const backupCommands: readonly Command[] = [backup, restore, exportRecords];
