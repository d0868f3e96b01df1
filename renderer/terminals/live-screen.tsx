import type { Terminal } from '@xterm/xterm';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useMayManage } from '../connection/rights.ts';
import { navigate, useNavigation } from '../layout/navigation.ts';
import { PhoneKeys } from '../phone/keys.tsx';
import { scaleScreen } from '../phone/scale-screen.ts';
import { useAppearance } from '../settings/appearance.ts';
import { openScreen } from './open-screen.ts';
import { palettes } from './palettes.ts';
import { streamTerminal } from './stream.ts';
import { t } from './text.ts';

/** Give it a `key` that changes with the agent and its run. */
export function LiveScreen({ agentId, scrollback }: { agentId: number; scrollback: number }): ReactNode {
  const paneRef = useRef<HTMLDivElement>(null);
  const screenRef = useRef<Terminal>(null);
  const [live, setLive] = useState(false);
  const onPhone = !useMayManage();
  const theme = useAppearance((appearance) => appearance.theme);
  const wantsKeyboard = useNavigation(
    ({ keyboardFor, addingAgent }) => keyboardFor === agentId && !addingAgent,
  );

  useEffect(() => {
    const pane = paneRef.current;
    if (!pane) return undefined;
    const screen = openScreen(pane);
    screenRef.current = screen;
    const part = streamTerminal({ agentId, screen, pane, resizes: !onPhone, onLive: setLive });
    const stopScaling = onPhone ? scaleScreen(screen, pane) : undefined;
    return () => {
      stopScaling?.();
      part();
      screen.dispose();
    };
  }, [agentId, onPhone]);

  useEffect(() => {
    if (screenRef.current) screenRef.current.options = { ...palettes[theme], scrollback };
  }, [theme, scrollback]);

  useEffect(() => {
    if (!wantsKeyboard || !live || onPhone) return;
    screenRef.current?.focus();
    navigate({ keyboardFor: null });
  }, [wantsKeyboard, live, onPhone]);

  return (
    <>
      <div className="screen" data-scaled={onPhone}>
        <div ref={paneRef} className="screen-pane" />
        {!live && <output className="tag warn">{t('connecting')}</output>}
      </div>
      {onPhone && <PhoneKeys screen={screenRef} live={live} />}
    </>
  );
}
