import { readSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { IPty } from 'node-pty';

/** In bytes. More than any system's pty holds, and an end to reading from a process that was left behind. */
const mostLeftOver = 2 ** 18;

/**
 * node-pty closes a pty 200 ms after its program's exit, read or not. On a busy host that would cut off
 * the last output, which is what explains a crash. This hands it to the pty's listeners first.
 */
export function keepLastOutput(pty: IPty): void {
  if (process.platform === 'win32') return;
  const { fd, _socket: socket } = pty as IPty & { fd: number; _socket: Socket };
  const destroy = socket.destroy.bind(socket);
  socket.destroy = (error) => {
    if (!socket.destroyed) {
      const rest = readRest(fd);
      if (rest !== '') socket.emit('data', rest);
    }
    return destroy(error);
  };
}

function readRest(fd: number): string {
  const buffer = Buffer.allocUnsafe(mostLeftOver);
  let length = 0;
  try {
    for (let read = 1; read > 0; length += read) read = readSync(fd, buffer.subarray(length));
  } catch {
    // An empty pty answers with an error.
  }
  return buffer.toString('utf8', 0, length);
}
