import { defineCommand } from '../command-line/command.ts';
import { callAsOwner } from '../connection/as-owner.ts';
import { listing } from '../output/table.ts';
import { credentialsText } from './credentials-text.ts';
import { agentName } from './parameters.ts';

export const tokens = defineCommand({
  name: 'agent tokens',
  summary: 'List an agent’s tokens, or issue new ones',
  details: 'Tokens are stored hashed, so the list has their ids and rights but not the tokens themselves.',
  parameters: {
    name: agentName,
    new: { about: 'Issue a further set; the old ones stay valid', type: 'flag' },
  },
  examples: ['agent tokens ci', 'agent tokens ci --new'],
  run: async ({ name, new: issue }) =>
    issue
      ? callAsOwner('POST /api/agents/:agent/tokens', { agent: name })
      : callAsOwner('GET /api/agents/:agent/tokens', { agent: name }),
  text(result, { name }) {
    if (!Array.isArray(result)) return credentialsText(result);
    const rows = result.map((token) => [token.id, token.label, token.scopes.join(', '), token.created_at]);
    return listing(['ID', 'LABEL', 'RIGHTS', 'ISSUED'], rows, `${name} has no tokens.`);
  },
});
