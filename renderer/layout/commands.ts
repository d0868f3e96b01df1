import { useEffect } from 'react';
import type { NativeCommand } from '#shared/native.ts';
import { native } from '../connection/native.ts';
import { queryClient } from '../connection/queries.ts';
import { openNewAgent, showAgent, showDetails, showView } from './navigation.ts';

function obey(command: NativeCommand): void {
  if (command.type === 'new-agent') return openNewAgent();
  if (command.type === 'show-view') return showView(command.view);
  const self = queryClient.getQueryData<{ instance_id: number }>(['GET /api/self', {}]);
  if (command.instanceId === self?.instance_id) showDetails(command.instanceId, 'inbox');
  else showAgent(command.instanceId);
}

/** A terminal takes Tab for itself, so F6 is the way out of it and between the columns. */
function cycleRegions(event: KeyboardEvent): void {
  if (event.key !== 'F6' || document.querySelector('[role=dialog]')) return;
  event.preventDefault();
  event.stopPropagation();
  const regions = [...document.querySelectorAll<HTMLElement>('[data-region]')];
  const here = regions.findIndex((region) => region.contains(document.activeElement));
  regions.at((here + (event.shiftKey ? -1 : 1)) % regions.length)?.focus();
}

/** Obeys the desktop app's menus, and the keys that work everywhere. */
export function useCommands(): void {
  useEffect(() => native?.onCommand(obey), []);
  useEffect(() => {
    window.addEventListener('keydown', cycleRegions, true);
    return () => window.removeEventListener('keydown', cycleRegions, true);
  }, []);
}
