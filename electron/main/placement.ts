import { readFileSync, writeFileSync } from 'node:fs';
import { screen, type BrowserWindow, type Rectangle } from 'electron';
import { messageOf } from '#shared/errors.ts';

type Placement = Partial<Rectangle> & { maximized: boolean };

export const minimumSize = { minWidth: 640, minHeight: 420 };
const firstSize = { width: 1360, height: 860 };
/** In pixels: how much of a window must be on a display for the user to grab it. */
const grip = 80;

/** Where the window was last, unless that display has gone. */
export function readPlacement(file: string): Placement {
  const saved = readSaved(file);
  const area = screen.getPrimaryDisplay().workAreaSize;
  if (saved && screen.getAllDisplays().some(({ workArea }) => canBeGrabbed(saved, workArea))) return saved;
  return {
    width: Math.min(firstSize.width, area.width),
    height: Math.min(firstSize.height, area.height),
    maximized: false,
  };
}

export function savePlacement(file: string, window: BrowserWindow): void {
  try {
    writeFileSync(file, JSON.stringify({ ...window.getNormalBounds(), maximized: window.isMaximized() }));
  } catch (error) {
    console.error(`sconsole: the window’s place was not saved: ${messageOf(error)}`);
  }
}

function readSaved(file: string): (Rectangle & Placement) | undefined {
  try {
    const { x, y, width, height, maximized } = JSON.parse(readFileSync(file, 'utf8')) as Rectangle &
      Placement;
    return [x, y, width, height].every(Number.isInteger) ? { x, y, width, height, maximized } : undefined;
  } catch {
    // Missing or damaged: the first size will do.
    return undefined;
  }
}

function canBeGrabbed(window: Rectangle, area: Rectangle): boolean {
  const across = Math.min(window.x + window.width, area.x + area.width) - Math.max(window.x, area.x);
  return across >= grip && window.y >= area.y - grip && window.y <= area.y + area.height - grip;
}
