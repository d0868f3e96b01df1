import i18next from 'i18next';
import { useEffect } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Language } from '#shared/sentences.ts';
import type { Settings } from '#shared/settings.ts';
import { useHost } from '../connection/queries.ts';

type Wishes = Pick<Settings, 'theme' | 'language'>;

/** A copy of the host's settings, so that the first paint is already right. */
const useWishes = create<Wishes>()(
  persist((): Wishes => ({ theme: 'system', language: 'auto' }), { name: 'sconsole.appearance' }),
);

export const useAppearance = create<{ theme: 'dark' | 'light'; language: Language }>(() => ({
  theme: 'dark',
  language: 'en',
}));

const prefersLight = matchMedia('(prefers-color-scheme: light)');

function systemLanguage(): Language {
  for (const tag of navigator.languages) {
    const { language, script } = new Intl.Locale(tag).maximize();
    if (language === 'zh') return script === 'Hant' ? 'zh-TW' : 'zh-CN';
    if (language === 'ko' || language === 'en') return language;
  }
  return 'en';
}

function apply(): void {
  const wishes = useWishes.getState();
  const systemTheme = prefersLight.matches ? 'light' : 'dark';
  const theme = wishes.theme === 'system' ? systemTheme : wishes.theme;
  const language = wishes.language === 'auto' ? systemLanguage() : wishes.language;
  document.documentElement.dataset.theme = theme;
  document.documentElement.lang = language;
  void i18next.changeLanguage(language).then(() => useAppearance.setState({ theme, language }));
}

export function followAppearance(): void {
  apply();
  useWishes.subscribe(apply);
  prefersLight.addEventListener('change', apply);
  window.addEventListener('languagechange', apply);
}

export function useAppearanceSettings(): void {
  const settings = useHost('GET /api/settings', {}).data;
  useEffect(() => {
    if (settings) useWishes.setState({ theme: settings.theme, language: settings.language });
  }, [settings]);
}
