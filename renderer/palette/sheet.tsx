import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../controls/icon-button.tsx';
import { Keys } from './keys.tsx';
import { closeOverlay } from './overlay.ts';
import { keysOf, localKeys, shortcutNames } from './shortcuts.ts';
import { t } from './text.ts';

export function Sheet(): ReactNode {
  const rows = [
    ...shortcutNames.map((name) => [name, keysOf(name)] as const),
    ...(Object.entries(localKeys) as [keyof typeof localKeys, string[]][]),
  ];
  return (
    <>
      <header className="row">
        <h2 className="grow">{t('sheet')}</h2>
        <IconButton icon={X} label={t('close')} onClick={closeOverlay} />
      </header>
      <p className="muted">{t('sheetHint')}</p>
      <dl>
        {rows.map(([name, keys]) => (
          <div key={name} className="row">
            <dt className="grow">{t(name)}</dt>
            <dd>
              <Keys keys={keys} />
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}
