import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { request, type ClientRequest } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';

export interface Target {
  url: string;
  token?: string;
}

export const sha256 = (bytes: string | Buffer) => createHash('sha256').update(bytes).digest('hex');
export const formHead = (parameter: string) =>
  `--edge\r\nContent-Disposition: form-data; name="file"; ${parameter}\r\n\r\n`;
export const formTail = '\r\n--edge--\r\n';

export function get({ url, token }: Target, path: string, headers: Record<string, string> = {}) {
  return fetch(url + path, { headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) } });
}

export function filePath(workspace: number, name: string) {
  return `/api/workspaces/${workspace}/files/${encodeURIComponent(name)}`;
}

/** An upload whose body the test writes. */
export function beginUpload({ url, token }: Target, workspace: number, headers = {}) {
  const outgoing: ClientRequest = request(`${url}/api/workspaces/${workspace}/upload`, {
    method: 'POST',
    agent: false,
    headers: {
      'content-type': 'multipart/form-data; boundary=edge',
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
  });
  const answer = new Promise<{ status: number; body: any }>((resolve) => {
    outgoing.on('error', (error) => resolve({ status: 0, body: error }));
    outgoing.on('response', (response) =>
      resolve(json(response).then((body) => ({ status: response.statusCode!, body }))),
    );
  });
  return { outgoing, answer };
}

export function postForm(target: Target, workspace: number, body: string | Buffer, headers = {}) {
  const { outgoing, answer } = beginUpload(target, workspace, headers);
  outgoing.end(body);
  return answer;
}

/** With the name as raw UTF-8, as the scripts send it. */
export function upload(target: Target, workspace: number, name: string, bytes: string | Buffer) {
  const parts = [formHead(`filename="${name}"`), bytes, formTail];
  return postForm(target, workspace, Buffer.concat(parts.map((part) => Buffer.from(part))));
}

export async function run(program: string, args: string[], cwd?: string) {
  return (await promisify(execFile)(program, args, { cwd, env: { PATH: process.env.PATH } })).stdout;
}

export async function curl(args: string[], cwd?: string) {
  const lines = (await run('curl', ['-q', '-sS', '-w', '\n%{http_code}', ...args], cwd)).split('\n');
  return { status: Number(lines.pop()), body: JSON.parse(lines.join('\n')) };
}

/** The size of every file under a folder. */
export function sizesUnder(...path: string[]) {
  const folder = join(...path);
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .flatMap((entry) => statSync(join(entry.parentPath, entry.name), { throwIfNoEntry: false })?.size ?? []);
}
