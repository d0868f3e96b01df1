import { renderUnicodeCompact } from 'uqr';
import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export const pair = defineCommand({
  name: 'phone pair',
  summary: 'Print a one-time link and its QR code, to pair a device',
  details:
    'Whoever opens the link can approve mail and type into your agents’ terminals, until you revoke them.',
  parameters: { light: { about: 'Draw the code for a terminal with a light background', type: 'flag' } },
  examples: ['phone pair'],
  async run() {
    const { fingerprint } = await callAsOwner('GET /api/remote-console', {});
    return { ...(await callAsOwner('POST /api/remote-console/pairings', {})), fingerprint };
  },
  text({ links: [link = '', ...others], expires_at, fingerprint }, { light = false }) {
    const minutes = Math.round((Date.parse(expires_at) - Date.now()) / 60_000);
    return [
      renderUnicodeCompact(link, { border: 2, invert: light }),
      `Scan this, or open the link. It works once, within ${minutes} minutes.\n${link}`,
      ...(others.length > 0 ? [`On this machine’s other networks:\n${others.join('\n')}`] : []),
      `The browser will warn of the certificate. Go on only if its SHA-256 fingerprint is\n${fingerprint}`,
    ].join('\n\n');
  },
});
