import { Bell, Settings, SquareTerminal, type LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import { DoorbellView } from '../doorbell/doorbell-view.tsx';
import { SettingsView } from '../settings/settings-view.tsx';
import { TerminalsView } from '../terminals/terminals-view.tsx';
import { useNavigation } from './navigation.ts';
import { t } from './text.ts';

interface View {
  id: string;
  icon: LucideIcon;
  label: () => string;
  Content: ComponentType;
}

/** What the centre can show. */
export const views: [View, ...View[]] = [
  { id: 'terminals', icon: SquareTerminal, label: () => t('terminals'), Content: TerminalsView },
  { id: 'doorbell', icon: Bell, label: () => t('doorbell'), Content: DoorbellView },
  { id: 'settings', icon: Settings, label: () => t('settings'), Content: SettingsView },
];

export function useView(): View {
  const id = useNavigation((navigation) => navigation.view);
  return views.find((view) => view.id === id) ?? views[0];
}
