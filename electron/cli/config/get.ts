import { SconsoleError } from '#shared/errors.ts';
import { defineCommand } from '../command-line/command.ts';
import { suggestion } from '../command-line/suggestion.ts';
import { currentSettings, pickSetting, settingKey } from './settings.ts';

export const get = defineCommand({
  name: 'config get',
  summary: 'Print one setting',
  parameters: { key: settingKey },
  examples: ['config get port'],
  async run({ key }) {
    const settings = await currentSettings();
    if (Object.hasOwn(settings, key)) return pickSetting(settings, key);
    const hint = suggestion(key, Object.keys(settings));
    throw new SconsoleError('invalid_setting', `There is no setting "${key}".${hint}`);
  },
  text: ({ value }) => String(value),
});
