import { dataEvent, textOf, type Protocol } from './protocol.ts';

export const google: Protocol = {
  path: /:streamGenerateContent/,

  read({ contents }) {
    return contents.flatMap(({ role, parts }: any) => {
      const results = parts.filter((part: any) => part.functionResponse);
      if (results.length === 0) return [{ from: role === 'model' ? 'model' : 'user', text: textOf(parts) }];
      return results.map((part: any) => ({
        from: 'tool',
        text: JSON.stringify(part.functionResponse.response),
      }));
    });
  },

  write(step) {
    const part =
      'say' in step
        ? { text: step.say }
        : 'shell' in step
          ? { functionCall: { name: 'run_shell_command', args: { command: step.shell } } }
          : { functionCall: { name: `mcp_sconsole_${step.tool}`, args: step.input } };
    return [dataEvent({ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] })];
  },
};
