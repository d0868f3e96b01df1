import { join } from 'node:path';
import { z } from 'zod';
import { codeOf, messageOf, SconsoleError } from '#shared/errors.ts';
import { writeFileAtomically } from '../../storage/atomic-file.ts';
import { readTextFile } from '../../storage/text-file.ts';

const choice = z.object({
  addresses: z.array(z.string()),
  /** Null follows the host's own. */
  port: z.int().min(0).max(65_535).nullable(),
  tokenless: z.boolean(),
});

/** Where the owner wants containers served, and whether they need a token. */
export type Choice = z.infer<typeof choice>;

export const firstChoice: Choice = { addresses: [], port: null, tokenless: false };

const fileName = 'containers.json';

export function readChoice(home: string): Choice {
  try {
    return choice.parse(JSON.parse(readTextFile(join(home, fileName))));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return firstChoice;
    throw new SconsoleError(
      'invalid_setting',
      `${join(home, fileName)} cannot be read: ${codeOf(error) ? messageOf(error) : 'it is damaged'}.`,
      { remedy: 'Run `sconsole containers on ADDRESS` again.' },
    );
  }
}

export function writeChoice(home: string, chosen: Choice): void {
  writeFileAtomically(join(home, fileName), JSON.stringify(chosen));
}
