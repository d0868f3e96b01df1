import { messageOf } from '#shared/errors.ts';
import { call } from './call.ts';
import { native } from './native.ts';
import { beginSession, useSession } from './session.ts';

/** The code works once, so it leaves the address bar and the history straight away. */
function takeLinkCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  if (code) history.replaceState(null, '', location.pathname + location.search);
  return code;
}

async function trade(code: string | Promise<string>): Promise<void> {
  useSession.setState({ signingIn: true });
  try {
    beginSession((await call('POST /api/sessions', { code: await code })).token);
  } catch (error) {
    useSession.setState({
      signingIn: false,
      failure: error instanceof Error ? error : new Error(messageOf(error)),
    });
  }
}

export async function signIn(): Promise<void> {
  const code = takeLinkCode();
  if (code) await trade(code);
  const { token, signingIn } = useSession.getState();
  if (native && !token && !signingIn) await trade(native.freshCode());
}

export function keepSignedIn(): void {
  void signIn();
  window.addEventListener('hashchange', () => void signIn());
  useSession.subscribe((session, before) => {
    if (before.token && !session.token) void signIn();
  });
}
