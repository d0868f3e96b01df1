/** What the model does next: say something, call one of Sconsole's MCP tools, or run a shell command. */
export type Step = { say: string } | { tool: string; input: object } | { shell: string };

export interface Entry {
  from: 'user' | 'model' | 'tool';
  text: string;
}

/** One vendor's streaming API, as far as an agent CLI needs it. */
export interface Protocol {
  path: RegExp;
  /** The conversation; undefined for a side request, such as for a title. */
  read(body: any): Entry[] | undefined;
  /** The server-sent events that carry a step. `id` is unique to the answer. */
  write(step: Step, id: string, body: any): string[];
}

export function textOf(content: any): string {
  if (typeof content === 'string') return content;
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : '';
}

export const dataEvent = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
export const namedEvent = (type: string, data: object = {}) =>
  `event: ${type}\n${dataEvent({ type, ...data })}`;
