export type Key =
  | { name: 'text' | 'paste'; text: string }
  | { name: 'enter' | 'backspace' | 'clear' | 'escape' | 'interrupt' | 'end-of-input' | 'up' | 'down' };

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

const named: Record<string, Key> = {
  '\r': { name: 'enter' },
  '\n': { name: 'enter' },
  '\x7f': { name: 'backspace' },
  '\b': { name: 'backspace' },
  '\x15': { name: 'clear' },
  '\x1b': { name: 'escape' },
  '\x03': { name: 'interrupt' },
  '\x04': { name: 'end-of-input' },
  '\x1b[A': { name: 'up' },
  '\x1b[B': { name: 'down' },
};

const ONE_KEY = /^(?:\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|.)/su;
const UNFINISHED_SEQUENCE = /^\x1b\[[0-?]*$/;

/** Returns a function that takes terminal input as it arrives, even when that splits a paste. */
export function keyReader(press: (key: Key) => void): (input: string) => void {
  let rest = '';
  return (input) => {
    rest += input;
    while (rest !== '' && !UNFINISHED_SEQUENCE.test(rest)) {
      if (rest.startsWith(PASTE_START)) {
        const end = rest.indexOf(PASTE_END);
        if (end < 0) return;
        press({ name: 'paste', text: rest.slice(PASTE_START.length, end) });
        rest = rest.slice(end + PASTE_END.length);
        continue;
      }
      const text = ONE_KEY.exec(rest)?.[0] ?? rest;
      rest = rest.slice(text.length);
      const key = named[text];
      if (key) press(key);
      else if (!/^\p{Cc}/u.test(text)) press({ name: 'text', text });
    }
  };
}
