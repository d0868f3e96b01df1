import { existsSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { destination, pino, type Logger } from 'pino';

/** In bytes. A log larger than this at a start becomes host.log.1, in place of the one before. */
const largestLog = 5 * 2 ** 20;

/** Requests, mail and environments are never logged: they hold secrets. */
export function openLog(home: string): { logger: Logger; close(): void } {
  const path = join(home, 'logs', 'host.log');
  if (existsSync(path) && statSync(path).size > largestLog) renameSync(path, `${path}.1`);
  const file = destination({ dest: path, mkdir: true, sync: true, mode: 0o600, maxLength: 2 ** 20 });
  // A full disk must not turn each logged error into a crash.
  file.on('error', () => undefined);
  const logger = pino({ base: null, timestamp: pino.stdTimeFunctions.isoTime }, file);
  return {
    logger,
    close() {
      logger.level = 'silent';
      file.end();
    },
  };
}
