import type { Command } from '../command-line/command.ts';
import { board } from './board.ts';
import { lock, locks, unlock } from './locks.ts';
import { mentions } from './mentions.ts';
import { next } from './next.ts';
import { post } from './post.ts';
import { room } from './room.ts';
import { rooms } from './rooms.ts';
import { task } from './task.ts';

export const projectCommands: readonly Command[] = [
  post,
  room,
  rooms,
  mentions,
  board,
  task,
  lock,
  unlock,
  locks,
  next,
];
