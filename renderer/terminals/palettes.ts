import type { ISearchOptions } from '@xterm/addon-search';
import type { ITerminalOptions } from '@xterm/xterm';

/** The backgrounds match `--ground`. */
export const palettes: Record<'dark' | 'light', ITerminalOptions> = {
  dark: {
    minimumContrastRatio: 1,
    theme: {
      background: '#101216',
      foreground: '#d9dde5',
      cursor: '#8ba5ff',
      cursorAccent: '#101216',
      selectionBackground: '#7f9cff4d',
      black: '#262a33',
      red: '#f47a75',
      green: '#5fcb94',
      yellow: '#e8bb63',
      blue: '#7f9cff',
      magenta: '#c695f0',
      cyan: '#5cc5d6',
      white: '#c5cad5',
      brightBlack: '#7a8294',
      brightRed: '#ff9c98',
      brightGreen: '#86e0b1',
      brightYellow: '#f7d48c',
      brightBlue: '#a5b9ff',
      brightMagenta: '#dab5fa',
      brightCyan: '#88dcea',
      brightWhite: '#ffffff',
    },
  },
  light: {
    // Most agents choose their colours for a dark background.
    minimumContrastRatio: 4.5,
    theme: {
      background: '#ffffff',
      foreground: '#1c2029',
      cursor: '#3153c9',
      cursorAccent: '#ffffff',
      selectionBackground: '#4468e033',
      black: '#1c2029',
      red: '#ba2b26',
      green: '#13733f',
      yellow: '#8a5800',
      blue: '#3153c9',
      magenta: '#8540bd',
      cyan: '#0d7182',
      white: '#c9ced8',
      brightBlack: '#60687a',
      brightRed: '#d4403a',
      brightGreen: '#1a8a4e',
      brightYellow: '#a36b05',
      brightBlue: '#4468e0',
      brightMagenta: '#9c58d4',
      brightCyan: '#14879b',
      brightWhite: '#f6f7f9',
    },
  },
};

function marks(match: string, active: string): NonNullable<ISearchOptions['decorations']> {
  return {
    matchBackground: match,
    matchOverviewRuler: match,
    activeMatchBorder: active,
    activeMatchColorOverviewRuler: active,
  };
}

export const matchColours = { dark: marks('#54431c', '#f0b950'), light: marks('#fbe7b2', '#8a5800') };
