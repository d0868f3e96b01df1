import { create } from 'zustand';

const storageKey = 'sconsole.session';

interface Session {
  token: string | null;
  signingIn: boolean;
  /** Why the last attempt to sign in failed. */
  failure: Error | null;
}

export const useSession = create<Session>(() => ({
  token: localStorage.getItem(storageKey),
  signingIn: false,
  failure: null,
}));

export function beginSession(token: string): void {
  localStorage.setItem(storageKey, token);
  useSession.setState({ token, signingIn: false, failure: null });
}

/** Takes the refused token, so that a late refusal cannot end a newer session. */
export function endSession(refused: string): void {
  if (localStorage.getItem(storageKey) === refused) localStorage.removeItem(storageKey);
  if (useSession.getState().token === refused)
    useSession.setState({ token: localStorage.getItem(storageKey) });
}
