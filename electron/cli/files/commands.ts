import type { Command } from '../command-line/command.ts';
import { attach } from './attach.ts';
import { download } from './download.ts';
import { files } from './files.ts';
import { share } from './share.ts';
import { upload } from './upload.ts';

export const fileCommands: readonly Command[] = [upload, files, download, attach, share];
