const onMac = navigator.userAgent.includes('Macintosh');

/**
 * Each key is pressed with Ctrl+Shift, or ⌘⇧ on macOS, for which a terminal has no code of its own.
 * C, I, N, Q, R, T, V, W, X and Z belong to the browser, the app's menus or text fields.
 */
const shortcuts = {
  // Firefox keeps P for itself.
  palette: ['P', 'K'],
  nextNeed: ['J'],
  newAgent: ['A'],
  search: ['S'],
  toggleDetails: ['M'],
  nextTerminal: ['L'],
  previousTerminal: ['H'],
  splitRight: ['D'],
  splitDown: ['B'],
  find: ['F'],
  sheet: ['?'],
} as const;

export type Shortcut = keyof typeof shortcuts;

export const shortcutNames = Object.keys(shortcuts) as Shortcut[];

const chord = onMac ? ['⌘', '⇧'] : ['Ctrl', 'Shift'];

/** Keys that a field, a terminal or the columns deal with themselves. They are here to be listed. */
export const localKeys = {
  nextColumn: ['F6'],
  send: [onMac ? '⌘' : 'Ctrl', 'Enter'],
  newline: [onMac ? '⇧' : 'Shift', 'Enter'],
  copy: onMac ? ['⌘', 'C'] : [...chord, 'C'],
  paste: onMac ? ['⌘', 'V'] : [...chord, 'V'],
};

export function keysOf(shortcut: Shortcut): string[] {
  return [...chord, shortcuts[shortcut][0]];
}

/** By its Latin letter where the layout has one, and otherwise, as in Korean or Russian, by its place. */
function keyName({ key, code }: KeyboardEvent): string {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  if (key === '?' || (onMac && key === '/')) return '?';
  return /^[ -~]$/.test(key) ? key : code.replace('Key', '');
}

export function shortcutOf(event: KeyboardEvent): Shortcut | undefined {
  if (!event.shiftKey || event.altKey || event.metaKey !== onMac || event.ctrlKey === onMac) return undefined;
  const pressed = keyName(event);
  return shortcutNames.find((name) => shortcuts[name].some((key) => key === pressed));
}
