import { expect, it } from 'vitest';
import { teamOf } from '../rig/team.ts';
import { team } from './team-rig/hosts.ts';

it('numbers one owner’s machines that have the same hostname, and not another owner’s', async () => {
  const [ada] = await team(['ada', 'ada', 'ada', 'bob']);
  const names = (await teamOf(ada)).machines.map(({ owner, name }) => `${owner} ${name}`);
  const { name } = (await teamOf(ada)).machines[0]!;
  expect(names).toEqual([`ada ${name}`, `ada ${name}-2`, `ada ${name}-3`, `bob ${name}`]);
});
