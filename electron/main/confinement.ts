import { ipcMain, shell, type WebContents } from 'electron';
import { logError } from './log-error.ts';

/** Each permission that the console has, with the feature that needs it. All others are denied. */
const permissions = new Set([
  'clipboard-sanitized-write', // copying text on a click
  'clipboard-read', // Paste in a terminal's context menu
]);

/** The console can type into terminals, so its window shows the host's page and nothing else. */
export function confine(page: WebContents, hostUrl: () => string): void {
  const allows = (permission: string, url: string): boolean =>
    permissions.has(permission) && sameOrigin(url, hostUrl());
  page.session.setPermissionCheckHandler((_page, permission, origin) => allows(permission, origin));
  page.session.setPermissionRequestHandler((_page, permission, answer, { requestingUrl }) => {
    answer(allows(permission, requestingUrl));
  });

  page.on('will-navigate', (event, url) => {
    // The page may reload itself.
    if (url === page.getURL()) return;
    event.preventDefault();
    if (!sameOrigin(url, hostUrl())) openOutside(url);
  });
  page.on('will-redirect', (event) => event.preventDefault());
  page.setWindowOpenHandler(({ url }) => {
    openOutside(url);
    return { action: 'deny' };
  });
}

/** Answers an IPC call only when it comes from the top frame of the console. */
export function handleFromConsole(
  page: WebContents,
  hostUrl: () => string,
  channel: string,
  answer: () => Promise<unknown>,
): void {
  ipcMain.handle(channel, ({ sender, senderFrame }) => {
    if (sender !== page || senderFrame?.parent !== null || !sameOrigin(senderFrame.url, hostUrl())) {
      throw new Error(`Only the console may call ${channel}.`);
    }
    return answer();
  });
}

/** Any other scheme could start a program of the link's choosing. */
function openOutside(url: string): void {
  if (!/^https?:\/\//.test(url)) return;
  shell.openExternal(url).catch(logError);
}

export function sameOrigin(url: string, hostUrl: string): boolean {
  return url === hostUrl || url.startsWith(`${new URL(hostUrl).origin}/`);
}
