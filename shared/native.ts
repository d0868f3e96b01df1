/** What the desktop app's preload adds to the page, as `window.sconsoleNative`. A browser has none of it. */
export interface NativeExtras {
  chooseFolder(): Promise<string | null>;
  /** Where a dropped file is on disk; empty if it is nowhere. */
  pathOf(file: object): string;
  /** Signs in again after a session ended. Resolves to a one-time code for `POST /api/sessions`. */
  freshCode(): Promise<string>;
  /** Subscribes to menu, tray and notification clicks; returns the unsubscribe function. */
  onCommand(listener: (command: NativeCommand) => void): () => void;
}

export type NativeCommand =
  { type: 'new-agent' } | { type: 'show-view'; view: string } | { type: 'show-agent'; instanceId: number };
