import { execFile } from 'node:child_process';
import { codeOf } from '#shared/errors.ts';

/** Runs the real CLI from PATH, as an AI agent would, and gives what it printed. */
export function runSconsole(words: string[], body: string, signal?: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile('sconsole', words, { maxBuffer: Infinity, signal }, (error, out, complaint) => {
      if (!error) resolve(out);
      else if (codeOf(error) === 'ENOENT') reject(new Error('The sconsole command is not on PATH.'));
      else reject(new Error(complaint.trim() || out.trim() || error.message));
    });
    // A command that ends without reading its input reports for itself.
    child.stdin?.on('error', () => {}).end(body);
  });
}
