import { call } from '../connection/call.ts';
import { refresh } from '../connection/queries.ts';
import { attempt } from '../controls/failures.tsx';

/** In pixels, as the setting allows. */
const fontSizes = { least: 8, greatest: 32 };

/** In turn, so that each of several quick presses counts. */
let fontChange: Promise<unknown> = Promise.resolve();

function stepFont(step: -1 | 1): void {
  async function change(): Promise<void> {
    const value = (await call('GET /api/settings', {}))['terminal.fontSize'] + step;
    if (value < fontSizes.least || value > fontSizes.greatest) return;
    await call('PUT /api/settings/:key', { key: 'terminal.fontSize', value });
    await refresh(['settings']);
  }
  fontChange = fontChange.then(change, change);
  attempt(fontChange);
}

export function fontLarger(): void {
  stepFont(1);
}

export function fontSmaller(): void {
  stepFont(-1);
}
