import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** Listens on a free loopback port until the test ends, or until `close`. */
export async function listen(onConnection: (socket: Socket) => void) {
  const server = createServer((socket) => onConnection(socket.on('error', () => {}))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => void server.close();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

export async function closedPort() {
  const { url, close } = await listen(() => {});
  close();
  return url;
}

/** Passes each request on to the host, but hangs up instead of passing back the first `losses` answers. */
export async function lossyProxy(hostUrl: string, losses: number) {
  const { host, hostname, port } = new URL(hostUrl);
  const seen = { answers: 0 };
  const { url } = await listen((client) => {
    const upstream = connect(Number(port), hostname).on('error', () => client.destroy());
    client.on('data', (bytes) =>
      upstream.write(bytes.toString('latin1').replace(/^host: .*/im, `Host: ${host}`), 'latin1'),
    );
    client.on('close', () => upstream.destroy());
    upstream.on('data', (bytes) => (seen.answers++ < losses ? client.destroy() : client.write(bytes)));
  });
  return { url, seen };
}
