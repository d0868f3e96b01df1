import { chromium, type Page } from '@playwright/test';
import { enrol } from '../../test/browser/rooms-page.ts';
import { serveHost, type ServedHost } from '../../test/rig/served-host.ts';
import { getChromium } from '../test-browser.ts';
import { fillMail } from './fill-mail.ts';
import { startIdleAgents } from './idle-agents.ts';
import { mailText } from './mail-text.ts';
import { limitRow, median, type Row } from './measure.ts';
import { raiseRateLimit } from './send-load.ts';
import { timeClick, type Shown } from './time-click.ts';

const messages = 100_000;
const posts = 300;
const tasks = 100;
const names = Array.from({ length: 24 }, (_, index) => `agent${String(index + 1).padStart(2, '0')}`);
const rounds = 3;
const targetMs = 200;

const draftOf = (name: string): string => `A draft for ${name}`;
const view = (name: string): string => `nav[aria-label=Views] button:has-text("${name}")`;
const detailsTab = (name: string): string => `.details [role=tab]:has-text("${name}")`;
const screenOf = (name: string): Shown => ({
  selector: `[aria-label="Terminal of ${name}"] .xterm-rows`,
  text: draftOf(name),
});

/** In the order of a round: what is clicked, and what then has to be on show. */
const steps: [name: string, click: string, shown: Shown][] = [
  ['Rooms', view('Rooms'), { selector: '[aria-label=Posts] article' }],
  ['Board', view('Board'), { selector: 'main [aria-label=T-001]' }],
  ['Approvals', view('Approvals'), { selector: 'main article' }],
  ['Doorbell', view('Doorbell'), { selector: 'main .paged-list li' }],
  ['Search', view('Search'), { selector: 'main input[type=search]' }],
  ['Terminals', view('Terminals'), { selector: '.xterm-rows', text: draftOf('') }],
  ['Files', detailsTab('Files'), { selector: '.details [role=tab][aria-selected=true]', text: 'Files' }],
  ['Rings', detailsTab('Rings'), { selector: '.details .paged-list li' }],
  ['Inbox', detailsTab('Inbox'), { selector: '.details .mail-row' }],
  ['Thread', '.details .mail-row', { selector: '.details .thread article' }],
  ['Settings', view('Settings'), { selector: 'main [role=tabpanel] input' }],
];

/** Chromium opens each view of a console with 100,000 messages, and each of its 24 terminals. */
export async function consoleViews(): Promise<Row[]> {
  const executablePath = await getChromium();
  const host = await serveHost({ scratch: await fillMail(names, messages) });
  try {
    await fillProject(host);
    await startDraftingAgents(host);
    await using browser = await chromium.launch({
      executablePath,
      args: ['--disable-background-networking'],
    });
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, locale: 'en-GB' });
    await page.goto(host.consoleUrl);
    await untilLoaded(page);
    const terminals: number[] = [];
    for (const name of names.toReversed()) {
      terminals.push(await timeClick(page, `.agent-row[aria-label=${name}] button`, screenOf(name)));
    }
    const times = new Map([['another agent’s terminal and inbox', terminals], ...(await timeViews(page))]);
    return [
      ...[...times].map(([name, samples]) =>
        limitRow(`Console: ${name}`, { value: median(samples), unit: 'ms', under: targetMs }),
      ),
      // One that does not paint ends the benchmark with an error.
      { measure: 'Console: terminals that paint', figure: `${terminals.length} of ${names.length}` },
    ];
  } finally {
    await host.stop();
  }
}

async function fillProject(host: ServedHost): Promise<void> {
  await raiseRateLimit(host);
  const planner = await enrol(host, 'planner');
  const title = (): string => mailText().slice(0, 60);
  for (let task = 0; task < tasks; task++) await planner.create(title());
  for (let post = 0; post < posts; post++) await planner.post(title(), { content: mailText() });
  await planner.call('POST /api/questions', { question: title() });
}

/** A draft marks each screen as its agent's own, and makes the doorbell hold the unread mail. */
async function startDraftingAgents(host: ServedHost): Promise<void> {
  await host.call('PUT /api/settings/:key', { key: 'doorbell.enabled', value: false });
  await startIdleAgents(host, names);
  for (const agent of names)
    await host.call('POST /api/terminals/:agent/input', { agent, data: draftOf(agent) });
  await host.call('PUT /api/settings/:key', { key: 'doorbell.enabled', value: true });
}

async function untilLoaded(page: Page): Promise<void> {
  await page.waitForSelector('.details .mail-row');
}

/** Each round loads the page anew, so that no view is shown from its cache. */
async function timeViews(page: Page): Promise<Map<string, number[]>> {
  const times = new Map<string, number[]>();
  const record = (name: string, ms: number): unknown => times.set(name, [...(times.get(name) ?? []), ms]);
  await page.click(view('Settings'));
  for (let round = 0; round < rounds; round++) {
    await page.reload();
    await untilLoaded(page);
    for (const [name, click, shown] of steps) record(name, await timeClick(page, click, shown));
  }
  return times;
}
