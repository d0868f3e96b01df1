import type { Language } from '#shared/sentences.ts';
import { en, type Words } from './en.ts';
import { ko } from './ko.ts';
import { zhCN } from './zh-CN.ts';
import { zhTW } from './zh-TW.ts';

export type { Words };

const byLanguage: Record<Language, Words> = { en, 'zh-CN': zhCN, 'zh-TW': zhTW, ko };

/** The text of menus, tray, dialogs and notifications. `auto` takes the first system language that there is. */
export function wordsFor(setting: Language | 'auto', systemTags: string[]): Words {
  return byLanguage[setting === 'auto' ? (systemTags.map(languageOf).find(Boolean) ?? 'en') : setting];
}

function languageOf(tag: string): Language | undefined {
  const [language, ...rest] = tag.toLowerCase().split(/[-_.]/);
  if (language === 'en' || language === 'ko') return language;
  if (language !== 'zh') return undefined;
  return ['hant', 'tw', 'hk', 'mo'].includes(rest[0] ?? '') ? 'zh-TW' : 'zh-CN';
}
