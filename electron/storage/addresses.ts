import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';

const everyAddress = ['0.0.0.0', '::'];

/** Where others may find a listener, likeliest first. One on every address ends with loopback. */
export function reachableAddresses(listen: string | undefined): string[] {
  if (listen !== undefined && !everyAddress.includes(listen)) return [listen];
  const external = Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ internal }) => !internal);
  const v4 = external.filter(({ family, address }) => family === 'IPv4' && !address.startsWith('169.254.'));
  // A link-local address means nothing without this machine's own name for the interface.
  const v6 = external.filter(({ family, scopeid }) => family === 'IPv6' && !scopeid && listen !== '0.0.0.0');
  return [...new Set([...v4, ...v6].map(({ address }) => address)), '127.0.0.1'];
}

export function withPort(name: string, port: number): string {
  if (isIPv6(name)) return `[${name}]:${port}`;
  return /:\d+$/.test(name) ? name : `${name}:${port}`;
}
