import { join } from 'node:path';
import { app, type BrowserWindow, type DownloadItem } from 'electron';
import { sameOrigin } from './confinement.ts';

/** Saves what the console hands over through the system's dialog, with progress on the app's icon. */
export function saveDownloads(
  window: BrowserWindow,
  hostUrl: () => string,
  onFailure: (name: string) => void,
): void {
  const running = new Set<DownloadItem>();

  function showProgress(): void {
    if (window.isDestroyed()) return;
    const sum = (bytesOf: (item: DownloadItem) => number): number =>
      [...running].reduce((total, item) => total + bytesOf(item), 0);
    const share =
      sum((item) => item.getReceivedBytes()) /
      Math.max(
        sum((item) => item.getTotalBytes()),
        1,
      );
    window.setProgressBar(running.size > 0 ? share : -1);
  }

  window.webContents.session.on('will-download', (event, item) => {
    // A blob is what the page made itself, such as a Doorbell export.
    if (!sameOrigin(item.getURL().replace(/^blob:/, ''), hostUrl())) return event.preventDefault();
    const name = item.getFilename();
    let failed = false;
    item.setSaveDialogOptions({ defaultPath: join(app.getPath('downloads'), name) });
    running.add(item);
    item.on('updated', (_event, state) => {
      showProgress();
      if (state !== 'interrupted' || failed) return;
      // Its URL worked once, so it cannot be resumed. Cancelling removes what was half written.
      failed = true;
      setImmediate(() => item.cancel());
    });
    item.once('done', (_event, state) => {
      running.delete(item);
      showProgress();
      if (failed || state === 'interrupted') onFailure(name);
      else if (state === 'completed') app.dock?.downloadFinished(item.getSavePath());
    });
  });
}
