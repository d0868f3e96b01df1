import type { Terminal } from '@xterm/xterm';
import type { Presence } from '#shared/contracts/agents.ts';
import { copySelection } from './paste.ts';

/** The key code of every key that an input method is handling. */
const composingKey = 229;

/**
 * What Shift+Enter sends. To a shell a line feed is a plain Enter, but any other sequence is stray
 * characters, so that is sent only while the agent's own interface is recognised.
 */
export function newlineFor(profileNewline: string, state: Presence): string {
  return profileNewline === '\n' || state !== 'running' ? profileNewline : '\r';
}

/** Returns false for the keys that are dealt with here, which xterm must not also send. */
export function passesToProgram(screen: Terminal, event: KeyboardEvent, newline: string): boolean {
  if (event.type !== 'keydown' || event.altKey || event.metaKey) return true;
  if (event.isComposing || event.keyCode === composingKey) return true;
  if (event.key === 'Enter' && event.shiftKey && !event.ctrlKey) {
    event.preventDefault();
    screen.input(newline);
    return false;
  }
  const { userAgent } = navigator;
  if (!event.ctrlKey || userAgent.includes('Macintosh')) return true;
  const key = event.key.toLowerCase();
  if (key === 'c' && (event.shiftKey || screen.hasSelection())) {
    event.preventDefault();
    copySelection(screen);
    screen.clearSelection();
    return false;
  }
  return !(key === 'v' && (event.shiftKey || userAgent.includes('Windows')));
}
