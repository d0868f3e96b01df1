import { X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileAtomically } from './atomic-file.ts';

export interface Certificate {
  /** In PEM, as is the key. */
  cert: string;
  key: string;
  fingerprint: string;
}

const dayMs = 86_400_000;
/** The longest life that Apple's systems accept. A pin goes by the fingerprint, so it outlasts this. */
const validDays = 824;

/** The folder's self-signed certificate, which is made on first use and then never changes. */
export async function ensureCertificate(folder: string): Promise<Certificate> {
  const [certPath, keyPath] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  if (!existsSync(certPath) || !existsSync(keyPath)) {
    const made = await selfSigned();
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileAtomically(keyPath, made.private);
    writeFileAtomically(certPath, made.cert);
  }
  const cert = readFileSync(certPath, 'utf8');
  return { cert, key: readFileSync(keyPath, 'utf8'), fingerprint: fingerprintOf(cert) };
}

/** SHA-256 of the first certificate, written as browsers and OpenSSL show it: `AB:CD:…`. */
export function fingerprintOf(pem: string): string {
  return new X509Certificate(pem).fingerprint256;
}

async function selfSigned(): Promise<{ cert: string; private: string }> {
  // The library is large, and most hosts never need it.
  const { generate } = await import('selfsigned');
  // A day early, for a device whose clock is behind.
  const from = Date.now() - dayMs;
  return generate([{ name: 'commonName', value: 'Sconsole' }], {
    keyType: 'ec',
    curve: 'P-256',
    algorithm: 'sha256',
    notBeforeDate: new Date(from),
    notAfterDate: new Date(from + validDays * dayMs),
    extensions: [
      { name: 'basicConstraints', cA: false },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: [
          { type: 2, value: 'localhost' },
          { type: 7, ip: '127.0.0.1' },
        ],
      },
    ],
  });
}
