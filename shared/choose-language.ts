import type { Language } from './sentences.ts';

/** `auto` takes the first of the system's languages that Sconsole speaks. */
export function chooseLanguage(setting: Language | 'auto', systemTags: readonly string[]): Language {
  return setting === 'auto' ? (systemTags.map(languageOf).find(Boolean) ?? 'en') : setting;
}

/** Not by `Intl.Locale`, which throws on a tag such as `en-US@posix`. */
function languageOf(tag: string): Language | undefined {
  const [language, ...rest] = tag.toLowerCase().split(/[-_.]/);
  if (language === 'en' || language === 'ko') return language;
  if (language !== 'zh') return undefined;
  return ['hant', 'tw', 'hk', 'mo'].includes(rest[0] ?? '') ? 'zh-TW' : 'zh-CN';
}
