import type { ServedHost } from './served-host.ts';

/** Turns a host's metrics on. `values` gives each series by its name and labels, as they are written. */
export async function scraperOf(host: ServedHost) {
  const { urls, token } = await host.call('PUT /api/metrics', { enabled: true, port: 0 });
  const text = async () => (await fetch(urls[0]!, { headers: { authorization: `Bearer ${token}` } })).text();
  const values = async () =>
    Object.fromEntries(
      [...(await text()).matchAll(/^(\w.*) (\S+)$/gm)].map(([, name, value]) => [name!, Number(value)]),
    );
  return { url: urls[0]!, token: token!, text, values };
}
