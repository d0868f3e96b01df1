import type { CallKey, Input, Output, RouteKey } from './contracts/api.ts';

/** A typed call to the host: `call('POST /api/messages/:id/ack', { id })`. */
export type Call = <K extends CallKey>(key: K, input: Input<K>) => Promise<Output<K>>;

export interface ApiRequest {
  method: string;
  /** The path with its query. */
  path: string;
  body: string | undefined;
}

/** Spreads a route's input over its path, and its query or body. */
export function encodeRequest<K extends RouteKey>(key: K, input: Input<K>): ApiRequest {
  const [method = '', pattern = ''] = key.split(' ');
  const fields = new Map<string, unknown>(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => {
    const value = fields.get(name);
    fields.delete(name);
    return encodeURIComponent(String(value));
  });
  if (method === 'POST' || method === 'PUT') {
    return { method, path, body: JSON.stringify(Object.fromEntries(fields)) };
  }
  const query = [...fields].map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join('&');
  return { method, path: query ? `${path}?${query}` : path, body: undefined };
}

/** A browser cannot set headers on a WebSocket, and a URL ends up in logs, so the token rides here. */
export function socketProtocols(token: string): [string, string] {
  return ['sconsole', `bearer.${token}`];
}
