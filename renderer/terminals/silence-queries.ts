import type { IFunctionIdentifier, Terminal } from '@xterm/xterm';

const controlQueries: IFunctionIdentifier[] = [
  { final: 'c' }, // device attributes
  { prefix: '>', final: 'c' },
  { prefix: '=', final: 'c' },
  { final: 'n' }, // status and cursor position
  { prefix: '?', final: 'n' },
  { intermediates: '$', final: 'p' }, // modes
  { prefix: '?', intermediates: '$', final: 'p' },
  { prefix: '>', final: 'q' }, // version
  { prefix: '?', final: 'u' }, // keyboard protocol
];

const colourCommands = [4, 10, 11, 12];

/** The host answers a program's queries. A second answer from here would arrive late, as typed input. */
export function silenceQueries({ parser }: Terminal): void {
  for (const query of controlQueries) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, () => true);
  for (const command of colourCommands)
    parser.registerOscHandler(command, (data) => data.split(';').includes('?'));
}
