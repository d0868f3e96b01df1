import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { agent, host, untilLink } from '../integration/team-rig/hosts.ts';
import { refusal, startScript } from '../rig/observe.ts';
import { startPostgres } from '../rig/postgres.ts';
import { suiteCluster } from '../rig/team-database.ts';
import { invitationFor, joinTeam, openTeam, teamOf, untilListed } from '../rig/team.ts';

test.skipIf(!suiteCluster)(
  'mail waits out a crash of PostgreSQL, and the password shows nowhere',
  async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.stop);
    const env = { SCONSOLE_DATABASE_URL: postgres.url };
    const [ada, bob] = await Promise.all([host({ owner: 'ada', env }), host({ owner: 'bob' })]);
    await openTeam(ada);
    await joinTeam(ada, bob, 'bob');
    const [api, web] = [await agent(ada, 'api'), await agent(bob, 'web')];
    await untilListed(bob, 'api@ada');

    await postgres.halt();
    await untilLink(bob, 'offline');
    for (const content of ['one', 'two']) await web.send('api@ada', content);
    expect(await teamOf(bob)).toMatchObject({
      queued: 2,
      problem: expect.stringContaining('database is away'),
    });
    expect(await refusal(invitationFor(bob, 'bob'))).toMatchObject({ status: 503, code: 'team_hub_away' });
    await postgres.resume();
    await expect.poll(api.inbox).toEqual(['one', 'two']);

    await Promise.all([ada.kill(), postgres.halt()]);
    const adaAgain = await host({ scratch: ada.scratch, env });
    expect((await teamOf(adaAgain)).problem).toMatch(/PostgreSQL cannot be used: .*ECONNREFUSED/);
    await web.send('api@ada', 'three');
    await postgres.resume();
    await expect.poll(api.on(adaAgain).inbox).toEqual(['one', 'two', 'three']);

    await startScript(adaAgain, 'curious', 'env > "$HOME/env.tmp"; mv "$HOME/env.tmp" "$HOME/env"; sleep 60');
    await expect.poll(() => readFileSync(join(ada.scratch, 'env'), 'utf8')).toContain('SCONSOLE_SERVER');
    expect(readFileSync(join(ada.home, 'logs/host.log'), 'utf8')).toMatch(
      /PostgreSQL is away.*answers again/s,
    );
    const leaks = readdirSync(ada.scratch, { recursive: true, withFileTypes: true }).filter(
      (entry) =>
        entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(postgres.password),
    );
    expect(leaks).toEqual([]);

    await postgres.halt();
    await adaAgain.call('POST /api/team/leave', {}).catch(() => undefined);
    expect(await teamOf(adaAgain)).toMatchObject({ role: 'none', addresses: [] });
  },
);
