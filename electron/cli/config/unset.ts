import { defineCommand } from '../command-line/command.ts';
import { changeSetting, settingKey } from './settings.ts';

export const unset = defineCommand({
  name: 'config unset',
  summary: 'Return a setting to its default',
  parameters: { key: settingKey },
  examples: ['config unset limits.sendsPerMinute'],
  run: ({ key }) => changeSetting(key, null),
  text: ({ key, value }) => `${key} is back to its default, ${value}.`,
});
