import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';

export const token = defineCommand({
  name: 'containers token',
  summary: 'Make an upload-only token, in a URL for scripts that send none',
  parameters: {},
  examples: ['containers token'],
  run: () => callAsOwner('POST /api/containers/upload-tokens', {}),
  text: ({ server_urls }) =>
    [
      'Give the container the address that it can reach. The token can only upload, and is shown only now.',
      ...server_urls.map((url) => `SCONSOLE_SERVER=${url}`),
    ].join('\n'),
});

export const revoke = defineCommand({
  name: 'containers revoke',
  summary: 'End an upload-only token',
  parameters: { id: { about: 'Its id, from `containers status`', place: 'positional', required: true } },
  examples: ['containers revoke tok_0123456789ab'],
  run: ({ id }) => callAsOwner('DELETE /api/tokens/:id', { id }),
  text: (_, { id }) => `Revoked ${id}.`,
});
