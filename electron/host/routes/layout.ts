import { join } from 'node:path';
import { layout, type Layout, type layoutRoutes } from '#shared/contracts/layout.ts';
import { codeOf } from '#shared/errors.ts';
import { writeFileAtomically } from '../../storage/atomic-file.ts';
import { readTextFile } from '../../storage/text-file.ts';
import type { Handlers } from '../http/handlers.ts';
import type { Parts } from '../parts.ts';

export function layoutHandlers({ home, logger }: Parts): Handlers<typeof layoutRoutes> {
  const path = join(home, 'layout.json');

  /** A damaged layout costs a few drags to make again, and must not keep anyone from their terminals. */
  function read(): Layout {
    try {
      return layout.parse(JSON.parse(readTextFile(path)));
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') logger.warn({ err: error, path }, 'Could not read the layout.');
      return { order: [], splits: [], watched: null };
    }
  }

  return {
    'GET /api/layout': read,
    'PUT /api/layout': (changes) => {
      writeFileAtomically(path, JSON.stringify({ ...read(), ...changes }));
      return {};
    },
  };
}
