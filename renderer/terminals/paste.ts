import type { Terminal } from '@xterm/xterm';
import { quote } from 'shlex';

/** An escape in pasted text could end the bracketed paste early, and the rest would count as keys. */
export function paste(screen: Terminal, text: string): void {
  const harmless = text.replaceAll(/[^\P{Cc}\t\n\r]/gu, '');
  if (harmless) screen.paste(harmless);
}

/** Takes pastes before xterm does, which passes control characters on. */
export function guardPastes(screen: Terminal): void {
  screen.element?.addEventListener(
    'paste',
    (event) => {
      event.preventDefault();
      event.stopPropagation();
      paste(screen, event.clipboardData?.getData('text/plain') ?? '');
    },
    { capture: true },
  );
}

export function copySelection(screen: Terminal): void {
  screen.focus();
  // Unlike the clipboard API, this needs neither a permission nor a secure origin.
  document.execCommand('copy');
}

function octalBytes(character: string): string {
  return [...new TextEncoder().encode(character)]
    .map((byte) => `\\${byte.toString(8).padStart(3, '0')}`)
    .join('');
}

/** One word to the host's shell, made of printable characters only. */
function quotePath(path: string): string {
  // A Windows name can hold neither a double quote nor a line break.
  if (!path.startsWith('/')) return `"${path}"`;
  return /\p{Cc}/u.test(path) ? `$'${path.replaceAll(/[\p{Cc}'\\]/gu, octalBytes)}'` : quote(path);
}

export function pastePath(screen: Terminal, path: string): void {
  paste(screen, `${quotePath(path)} `);
}
