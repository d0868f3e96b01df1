import '@xterm/xterm/css/xterm.css';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { WebLinksAddon } from '@xterm/addon-web-links';
import { Terminal } from '@xterm/xterm';
import { silenceQueries } from './silence-queries.ts';

function openLink(_event: MouseEvent, url: string): void {
  if (/^https?:\/\//i.test(url)) window.open(url, '_blank', 'noopener,noreferrer');
}

/** Returns false for the keys that copy and paste, which the program must not also receive. */
function passesToProgram(screen: Terminal, event: KeyboardEvent): boolean {
  if (event.type !== 'keydown' || !event.ctrlKey || event.altKey || event.metaKey) return true;
  const { userAgent } = navigator;
  if (userAgent.includes('Macintosh')) return true;
  const key = event.key.toLowerCase();
  if (key === 'c' && (event.shiftKey || screen.hasSelection())) {
    event.preventDefault();
    // Unlike the clipboard API, this needs neither a permission nor a secure origin.
    document.execCommand('copy');
    screen.clearSelection();
    return false;
  }
  return !(key === 'v' && (event.shiftKey || userAgent.includes('Windows')));
}

export function openScreen(container: HTMLElement): Terminal {
  const screen = new Terminal({
    allowProposedApi: true,
    fontFamily: getComputedStyle(container).getPropertyValue('--mono'),
    fontSize: 13,
    linkHandler: {
      activate: openLink,
      hover: (_event, url) => (container.title = url),
      leave: () => (container.title = ''),
    },
    macOptionClickForcesSelection: true,
  });
  // The host's mirror uses the same widths, or the two would wrap differently.
  screen.loadAddon(new Unicode11Addon());
  screen.unicode.activeVersion = '11';
  screen.loadAddon(new WebLinksAddon(openLink));
  silenceQueries(screen);
  screen.attachCustomKeyEventHandler((event) => passesToProgram(screen, event));
  screen.open(container);
  return screen;
}
