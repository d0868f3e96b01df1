import type { Call } from '#shared/api-request.ts';
import { connect, findRunningHost } from '../../host/client.ts';
import { dataFolder, readHostRecord } from '../../host/data-folder.ts';
import { CommandError } from '../command-line/command.ts';
import { explainUnreachable } from './unreachable.ts';

/** The host that runs on the data folder, if one does. */
export async function runningHost(): Promise<Call | undefined> {
  const record = readHostRecord(dataFolder());
  if (!record) return undefined;
  try {
    const connection = await findRunningHost(dataFolder());
    return connection && connect(connection);
  } catch (error) {
    throw explainUnreachable(error, record.url, process.env);
  }
}

export const callAsOwner: Call = async (route, input) => {
  const call = await runningHost();
  if (call) return call(route, input);
  throw new CommandError(
    'no_host',
    `No Sconsole host is running on ${dataFolder()}. Open the app or run \`sconsole serve\`, or point SCONSOLE_HOME at another data folder.`,
  );
};
