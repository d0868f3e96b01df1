import type { Command } from './command-line/command.ts';
import { mailCommands } from './mail/commands.ts';
import { mcpCommand } from './mcp/mcp.ts';

export const agentCommands: readonly Command[] = [...mailCommands, mcpCommand(mailCommands)];

/** Named here, so that the agent's program can say whose they are without holding their code. */
export const ownerWords = ['serve', 'open', 'config', 'agent', 'doorbell', 'team', 'phone', 'doctor'];
