import type { Call } from '#shared/api-request.ts';
import { codeOf } from '#shared/errors.ts';
import { connect, HostRefusal, type Connection } from '../../host/client.ts';
import { CommandError } from '../command-line/command.ts';
import { explainUnreachable, isCutOff } from './unreachable.ts';

const defaultServer = 'http://127.0.0.1:58091';

/** Pauses before each new try, in ms: long enough for a host to restart, short enough not to stall a turn. */
const retryPauses = [50, 250, 1000, 3000];

export function agentConnection(env: NodeJS.ProcessEnv): Connection {
  const token = env.SCONSOLE_TOKEN?.trim();
  if (!token) {
    throw new CommandError(
      'no_token',
      'SCONSOLE_TOKEN is not set, and an agent’s identity is never guessed. Run this in an agent’s terminal, or set it to a token from the owner’s `sconsole agent add NAME`.',
    );
  }
  if (!/^[!-~]+$/.test(token)) {
    throw new CommandError('bad_token', 'SCONSOLE_TOKEN holds characters that no token has. Copy it again.');
  }
  const url = env.SCONSOLE_SERVER?.trim() || defaultServer;
  if (!url.startsWith('http://') || !URL.canParse(url)) {
    throw new CommandError(
      'bad_server',
      `SCONSOLE_SERVER is "${url}". Set it to a URL like ${defaultServer}.`,
    );
  }
  return { url, token };
}

/** Calls the host as the agent whose token is set. A call that is safe to repeat survives a lost answer. */
export const callAsAgent: Call = async (route, input) => {
  const connection = agentConnection(process.env);
  const key = 'key' in input && typeof input.key === 'string' ? input.key : undefined;
  const repeatable = key !== undefined || route.startsWith('GET ') || route.endsWith('/ack');
  for (let tries = 0; ; tries++) {
    try {
      return await connect(connection)(route, input);
    } catch (error) {
      if (error instanceof HostRefusal) throw error;
      const code = codeOf(error) ?? '';
      const mayHaveArrived = tries > 0 || isCutOff(error);
      if (!mayHaveArrived) throw explainUnreachable(error, connection.url, process.env);
      const pause = retryPauses[tries];
      if (!repeatable || pause === undefined || code === 'ETIMEDOUT') throw noAnswer(connection, code, key);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
};

function noAnswer({ url }: Connection, code: string, key: string | undefined): CommandError {
  const remedy = key
    ? `The message may have been stored. Send it again with the key ${key} (\`--key\`), and it will arrive only once.`
    : 'Try again shortly.';
  return new CommandError('no_answer', `The answer from ${url} was lost (${code}). ${remedy}`);
}
