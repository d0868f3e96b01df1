import { expect, test } from 'vitest';
import { matching } from '../../../renderer/palette/command.ts';

test.each(['主题：深色', '主题:深色'])('the palette finds a label with a full-width colon by %s', (typed) => {
  const commands = ['主题：深色', '主题：浅色'].map((label) => ({ id: '', label }));
  const [found] = matching([{ heading: '', commands }] as never, typed);
  expect(found?.commands).toEqual([commands[0]]);
});
