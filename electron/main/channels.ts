/** The IPC channels between the preload and the main process. */
export const channels = {
  chooseFolder: 'sconsole:choose-folder',
  freshCode: 'sconsole:fresh-code',
  command: 'sconsole:command',
} as const;
