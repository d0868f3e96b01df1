import { setTimeout } from 'node:timers/promises';
import { serveHost } from '../../test/rig/served-host.ts';
import { startIdleAgents } from './idle-agents.ts';
import { cpuSecondsOf, limitRow, residentMiB, type Row } from './measure.ts';

const terminals = 50;
/** A whole period of the host's slowest timer, the doorbell's sweep. */
const idleSeconds = 60;

/** 50 agents fill their scrollback and then wait at their prompts. */
export async function idleTerminals(): Promise<Row[]> {
  const host = await serveHost();
  try {
    const pid = host.process.pid ?? 0;
    const memoryBefore = residentMiB(pid);
    await startIdleAgents(
      host,
      Array.from({ length: terminals }, (_, index) => `idle${index}`),
    );
    const cpuBefore = cpuSecondsOf(pid);
    await setTimeout(idleSeconds * 1000);
    return [
      limitRow(`${terminals} idle terminals: the host’s processor time`, {
        value: (100 * (cpuSecondsOf(pid) - cpuBefore)) / idleSeconds,
        unit: '% of a core',
        under: 2,
      }),
      limitRow(`${terminals} idle terminals: memory for each, with full scrollback`, {
        value: (residentMiB(pid) - memoryBefore) / terminals,
        unit: 'MiB',
        under: 16,
      }),
    ];
  } finally {
    await host.stop();
  }
}
