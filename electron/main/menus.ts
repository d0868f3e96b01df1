import { app, Menu, type MenuItemConstructorOptions as Item } from 'electron';
import type { ConsoleWindow } from './console-window.ts';
import { stopAndQuitItems } from './quit.ts';
import type { Words } from './words/words.ts';

const mac = process.platform === 'darwin';
const separator: Item = { type: 'separator' };

/** Ctrl or Alt with a letter belongs to the terminals. For that reason no label has a mnemonic either. */
function chord(key: string): string {
  return `${mac ? 'Cmd' : 'Ctrl+Shift'}+${key}`;
}

export function setApplicationMenu(words: Words, view: ConsoleWindow, stopAndQuit?: () => void): void {
  const showView = (name: string) => () => view.show({ type: 'show-view', view: name });
  const about: Item = { label: words.about, role: 'about' };
  const settings: Item = { label: words.settings, accelerator: 'CmdOrCtrl+,', click: showView('settings') };
  const quit: Item[] = [
    ...stopAndQuitItems(words, stopAndQuit),
    { label: words.quit, accelerator: chord('Q'), click: () => app.quit() },
  ];

  const macApp: Item[] = [
    about,
    separator,
    settings,
    separator,
    { label: words.hide, role: 'hide' },
    ...quit,
  ];
  const file: Item[] = [
    { label: words.newAgent, accelerator: chord('N'), click: () => view.show({ type: 'new-agent' }) },
    ...(mac ? [] : [settings]),
    separator,
    { label: words.closeWindow, role: 'close', accelerator: chord('W') },
    ...(mac ? [] : quit),
  ];
  // Elsewhere text fields undo and select by themselves, and these roles would claim Ctrl-Z and Ctrl-A.
  const macEditing: Item[] = [
    { label: words.selectAll, role: 'selectAll' },
    separator,
    { label: words.undo, role: 'undo' },
    { label: words.redo, role: 'redo' },
  ];
  const edit: Item[] = [
    { label: words.cut, role: 'cut', accelerator: chord('X') },
    { label: words.copy, role: 'copy', accelerator: chord('C') },
    { label: words.paste, role: 'paste', accelerator: chord('V') },
    ...(mac ? macEditing : []),
  ];
  const views: Item[] = [
    { label: words.terminals, click: showView('terminals') },
    { label: words.approvals, click: showView('approvals') },
    { label: words.doorbell, click: showView('doorbell') },
    separator,
    { label: words.zoomIn, role: 'zoomIn', accelerator: 'CmdOrCtrl+=' },
    { label: words.zoomOut, role: 'zoomOut', accelerator: 'CmdOrCtrl+-' },
    { label: words.actualSize, role: 'resetZoom', accelerator: 'CmdOrCtrl+0' },
    { label: words.fullScreen, role: 'togglefullscreen', accelerator: mac ? 'Ctrl+Cmd+F' : 'F11' },
    separator,
    { label: words.reload, accelerator: chord('R'), click: () => view.reload() },
    { label: words.developerTools, role: 'toggleDevTools', accelerator: mac ? 'Alt+Cmd+I' : chord('I') },
  ];

  app.setAboutPanelOptions({ applicationName: 'Sconsole', applicationVersion: app.getVersion() });
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(mac ? [{ label: 'Sconsole', submenu: macApp }] : []),
      { label: words.file, submenu: file },
      { label: words.edit, submenu: edit },
      { label: words.view, submenu: views },
      mac ? { label: words.window, role: 'windowMenu' } : { label: words.help, submenu: [about] },
    ]),
  );
}
