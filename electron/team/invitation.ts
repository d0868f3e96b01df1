import { createHmac, hash } from 'node:crypto';
import { hubAddresses } from '#shared/contracts/team-link.ts';
import { SconsoleError } from '#shared/errors.ts';

export interface Invitation {
  addresses: string[];
  fingerprint: string;
  secret: string;
}

const prefix = 'sconsole_invite1_';
const secretPrefix = 'sc_';
const [fingerprintBytes, secretBytes, checkBytes] = [32, 24, 4];

/** One word that a shell, a chat or a URL leaves alone. */
export function writeInvitation({ addresses, fingerprint, secret }: Invitation): string {
  const body = Buffer.concat([
    Buffer.from(fingerprint.replaceAll(':', ''), 'hex'),
    Buffer.from(secret.slice(secretPrefix.length), 'hex'),
    Buffer.from(addresses.join(' ')),
  ]);
  return prefix + Buffer.concat([body, checkOf(body)]).toString('base64url');
}

/** Takes it as people paste it: wrapped, quoted, or with the command in front. */
export function readInvitation(pasted: string): Invitation {
  const text = pasted.replace(/[^\w-]/g, '');
  const start = text.indexOf(prefix);
  if (start < 0) {
    throw new SconsoleError('invalid_invitation', `That is not an invitation: one starts with ${prefix}.`, {
      remedy: 'Paste all that `sconsole team invite` gave.',
    });
  }
  const bytes = Buffer.from(text.slice(start + prefix.length), 'base64url');
  const body = bytes.subarray(0, -checkBytes);
  const addresses = hubAddresses.safeParse(body.toString('utf8', fingerprintBytes + secretBytes).split(' '));
  if (!checkOf(body).equals(bytes.subarray(-checkBytes)) || !addresses.success) {
    throw new SconsoleError(
      'invalid_invitation',
      'The invitation is damaged: part is missing or was changed.',
      {
        remedy: 'Copy it again, whole and with nothing after it.',
      },
    );
  }
  return {
    addresses: addresses.data,
    fingerprint: body
      .toString('hex', 0, fingerprintBytes)
      .toUpperCase()
      .replace(/..(?!$)/g, '$&:'),
    secret: secretPrefix + body.toString('hex', fingerprintBytes, fingerprintBytes + secretBytes),
  };
}

/** Shows a team hub that a machine holds one of its credentials, and tells any other team hub nothing. */
export function proofOf(credentialHash: string, invitationHash: string): string {
  return createHmac('sha256', credentialHash).update(invitationHash).digest('hex');
}

function checkOf(body: Buffer): Buffer {
  return hash('sha256', body, 'buffer').subarray(0, checkBytes);
}
