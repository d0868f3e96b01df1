import { chooseLanguage } from '#shared/choose-language.ts';
import type { Language } from '#shared/sentences.ts';
import { en, type Words } from './en.ts';
import { ko } from './ko.ts';
import { zhCN } from './zh-CN.ts';
import { zhTW } from './zh-TW.ts';

export type { Words };

const byLanguage: Record<Language, Words> = { en, 'zh-CN': zhCN, 'zh-TW': zhTW, ko };

/** The text of menus, tray, dialogs and notifications.  */
export function wordsFor(setting: Language | 'auto', systemTags: string[]): Words {
  return byLanguage[chooseLanguage(setting, systemTags)];
}
