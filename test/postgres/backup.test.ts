import { join } from 'node:path';
import { expect, test } from 'vitest';
import { restore } from '../integration/backup-rig/backups.ts';
import { runCli } from '../integration/cli-rig/run-cli.ts';
import { host, untilLink } from '../integration/team-rig/hosts.ts';
import { suiteCluster } from '../rig/team-database.ts';
import { openTeam } from '../rig/team.ts';

test.skipIf(!suiteCluster)(
  'a backup says that PostgreSQL needs pg_dump, and a restored host rejoins it',
  async () => {
    const ada = await host({});
    await openTeam(ada);
    const backup = join(ada.scratch, 'backup');
    expect((await runCli(['backup', backup], { env: { SCONSOLE_HOME: ada.home } })).stdout).toContain(
      'pg_dump',
    );
    expect(await restore(ada, backup)).toMatchObject({ restarted: true, team_hub_on_postgres: true });
    await untilLink(ada, 'online');
  },
);
