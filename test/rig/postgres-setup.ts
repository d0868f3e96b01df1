import type { TestProject } from 'vitest/node';
import { startPostgres } from './postgres.ts';

/** One cluster for all tests of vitest's `postgres` project. */
export default async function setUp(project: TestProject) {
  const cluster = await startPostgres();
  project.config.env = { ...project.config.env, SCONSOLE_TEST_POSTGRES: cluster.url };
  return cluster.stop;
}
