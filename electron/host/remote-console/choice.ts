import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { codeOf, messageOf, SconsoleError } from '#shared/errors.ts';
import { writeFileAtomically } from '../../storage/atomic-file.ts';
import { readTextFile } from '../../storage/text-file.ts';

const choice = z.object({
  enabled: z.boolean(),
  listen: z.string().min(1),
  port: z.int().min(0).max(65_535),
});

/** Whether the owner wants the remote console, and where. */
export type Choice = z.infer<typeof choice>;

export const firstChoice: Choice = { enabled: false, listen: '0.0.0.0', port: 58_093 };

const fileName = 'listener.json';

export function readChoice(folder: string): Choice {
  const path = join(folder, fileName);
  try {
    return choice.parse(JSON.parse(readTextFile(path)));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return firstChoice;
    const cause = codeOf(error) ? messageOf(error) : 'it is damaged';
    throw new SconsoleError('invalid_setting', `${path} cannot be read: ${cause}.`, {
      remedy: 'Turn the remote console on again.',
    });
  }
}

export function writeChoice(folder: string, chosen: Choice): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileAtomically(join(folder, fileName), JSON.stringify(chosen));
}
