import { defineCommand, type Command } from '../command-line/command.ts';

export function mcpCommand(commands: readonly Command[]): Command {
  return defineCommand({
    name: 'mcp',
    summary: 'Offer these abilities as an MCP server on stdio',
    details: 'Agents that the console starts have it already. For others, add it to their MCP configuration.',
    parameters: {},
    examples: ['mcp'],
    async run(_, context) {
      const { serveTools } = await import('./server.ts');
      await serveTools(commands, context);
    },
    text: () => '',
  });
}
