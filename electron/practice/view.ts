import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

export interface Entry {
  kind: 'prompt' | 'say' | 'mail' | 'detail' | 'error';
  text: string;
}

export interface Scene {
  transcript: Entry[];
  /** Rows scrolled back from the end of the transcript. */
  scrolled: number;
  draft: string;
  /** The spinner's frame while a turn runs. */
  working: number | null;
  menu: 'alone' | 'above-box' | null;
  ignoring: boolean;
}

// Only the terminal's own palette, so that it suits light and dark themes.
const paint =
  (code: string) =>
  (text: string): string =>
    `\x1b[${code}m${text}\x1b[0m`;
const [bold, dim, red, green, yellow, accent] = [
  paint('1'),
  paint('2'),
  paint('31'),
  paint('32'),
  paint('33'),
  paint('36'),
];

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

const styles: Record<Entry['kind'], { first: string; next: string; ink?: (text: string) => string }> = {
  prompt: { first: dim('› '), next: '  ', ink: bold },
  say: { first: green('● '), next: '  ' },
  mail: { first: accent('  │ '), next: accent('  │ ') },
  detail: { first: '  ', next: '  ', ink: dim },
  error: { first: red('● '), next: '  ', ink: red },
};

function wrap(text: string, width: number): string[] {
  return wrapAnsi(text, Math.max(2, width), { hard: true, trim: false }).split('\n');
}

function entryRows({ kind, text }: Entry, cols: number): string[] {
  const { first, next, ink = String } = styles[kind];
  const rows = text
    .split('\n')
    .flatMap((line) =>
      wrap(line, cols - stringWidth(first) - 1).map((row, at) => (at ? row.trimStart() : row)),
    )
    .map((row, index) => (index === 0 ? first : next) + ink(row));
  return kind === 'mail' || kind === 'detail' ? rows : ['', ...rows];
}

function menuRows(cols: number): string[] {
  return [
    yellow('─'.repeat(cols)),
    `  ${bold('Allow this pretend command?')}`,
    `  ${dim('rm -r build (nothing is really run)')}`,
    '',
    `  ${yellow('❯ 1. Yes')}`,
    '    2. No',
    '',
    `  ${dim('Enter approves · Esc declines')}`,
  ];
}

/** The practice profile reads the state from how this row starts, so that it shows in the narrowest pane. */
function footer({ menu, working, ignoring }: Scene, cols: number): string {
  if (menu) return `  ${yellow('A menu is waiting')}${dim(' · no AI')}`;
  if (working !== null) {
    return `  ${accent(`Working ${SPINNER.charAt(working % SPINNER.length)}`)}${dim(' · no AI · Esc stops')}`;
  }
  const whole = `  Scripted, no AI · ${ignoring ? 'ignoring mail' : 'help lists the commands'}`;
  return dim(whole.length > cols ? '  Scripted, no AI' : whole);
}

/** One whole frame, as the text to write to the terminal, and how far back it could really scroll. */
export function render(scene: Scene, cols: number, rows: number): { frame: string; scrolled: number } {
  const rule = dim('─'.repeat(cols));
  const draft = wrap(scene.draft, cols - 3).slice(-Math.max(1, rows - 3));
  const text = scene.draft === '' ? [dim('Try: ask')] : draft;
  const box = [
    rule,
    ...text.map((row, index) => (index === 0 ? accent('❯ ') : '  ') + row),
    rule,
    footer(scene, cols),
  ];
  const bottom = [...(scene.menu ? menuRows(cols) : []), ...(scene.menu === 'alone' ? [] : box)];

  const header = [`${bold(accent('◆ Practice agent'))}  ${dim('a script, with no AI')}`];
  const room = Math.max(0, rows - bottom.length - header.length - 1);
  // Each entry fills a row at least, so older ones cannot be in sight.
  const transcript = scene.transcript
    .slice(-(rows + scene.scrolled))
    .flatMap((entry) => entryRows(entry, cols));
  const scrolled = Math.min(scene.scrolled, Math.max(0, transcript.length - room));
  const end = transcript.length - scrolled;
  const shown = transcript.slice(Math.max(0, end - room), end);
  const lines = [...header, ...shown, ...Array<string>(room - shown.length + 1).fill(''), ...bottom].slice(
    -rows,
  );

  const caret = `\x1b[${rows - 2};${stringWidth(draft.at(-1) ?? '') + 3}H\x1b[?25h`;
  const painted = lines.map((line, row) => `\x1b[${row + 1}H\x1b[2K${line}`).join('');
  return {
    frame: `\x1b[?2026h\x1b[?25l${painted}${scene.menu === 'alone' ? '' : caret}\x1b[?2026l`,
    scrolled,
  };
}
