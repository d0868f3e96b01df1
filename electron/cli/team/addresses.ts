import { CommandError, defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { statusText } from './status-text.ts';

export const addresses = defineCommand({
  name: 'team addresses',
  summary: 'Set the addresses at which this machine reaches its team hub',
  details:
    'It then uses only these, and fails over between them. Each must show the pinned certificate. Given nothing, it shows them.',
  parameters: {
    address: {
      about: 'A name or address, with :PORT unless that is 58092',
      type: 'list',
      place: 'positional',
    },
    auto: {
      about: 'Go back to those of the invitation and those that the team hub advertises',
      type: 'flag',
    },
  },
  examples: ['team addresses hub1.example.com hub2.example.com:7443', 'team addresses --auto'],
  async run({ address = [], auto }) {
    if (auto && address.length > 0)
      throw new CommandError('invalid_request', 'Give addresses or --auto, not both.');
    if (!auto && address.length === 0) return callAsOwner('GET /api/team', {});
    return callAsOwner('PUT /api/team/addresses', { addresses: address });
  },
  text: statusText,
});
