import { encodeRequest, type Call } from '#shared/api-request.ts';
import type { Output } from '#shared/contracts/api.ts';
import type { ErrorBody } from '#shared/errors.ts';
import { endSession, useSession } from './session.ts';
import { t } from './text.ts';

export const call: Call = async (key, input) => {
  const { method, path, body } = encodeRequest(key, input);
  const token = key === 'POST /api/sessions' ? null : useSession.getState().token;
  const headers = new Headers();
  if (token) headers.set('Authorization', `Bearer ${token}`);
  if (body) headers.set('Content-Type', 'application/json');

  const response = await fetch(path, { method, headers, body }).catch((cause: unknown) => {
    throw new Error(t('unreachable'), { cause });
  });
  if (response.ok) return (await response.json()) as Output<typeof key>;

  if (response.status === 401 && token) endSession(token);
  const refusal = (await response.json().catch(() => null)) as Partial<ErrorBody> | null;
  const message = refusal?.error?.message ?? t('badAnswer', { status: response.status });
  throw Object.assign(new Error(message), { code: refusal?.error?.code });
};
