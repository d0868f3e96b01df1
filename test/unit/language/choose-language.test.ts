import { expect, test } from 'vitest';
import { chooseLanguage } from '#shared/choose-language.ts';

test.each([
  [['fr-FR', 'ko-KR', 'en'], 'ko'],
  [['zh-Hant-HK'], 'zh-TW'],
  [['zh-Hans-TW'], 'zh-CN'],
  [['zh_TW.UTF-8'], 'zh-TW'],
  [['en-US@posix', 'ko'], 'en'],
  [['C'], 'en'],
])('a system with %j gets %s', (tags, language) => {
  expect(chooseLanguage('auto', tags)).toBe(language);
});
