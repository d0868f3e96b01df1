import type { Page } from '@playwright/test';
import type { ServedHost } from '../rig/served-host.ts';

export const openView = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name }).click();
export const posts = (page: Page) => page.getByRole('list', { name: 'Posts' }).getByRole('article');

export const taskFields = {
  goal: 'Checkout',
  phase: 'Schema',
  assignee: 'none',
  priority: 'high',
  due: '2099-01-01',
};

/** An agent with no terminal. `post` takes whatever differs from a plain message in `general`. */
export async function enrol(host: ServedHost, name: string, project?: string) {
  const call = host.as((await host.call('POST /api/agents', { name, project })).token);
  const post = (subject: string, rest: Record<string, string> = {}) =>
    call('POST /api/rooms/:room/posts', { room: 'general', type: 'message', subject, ...rest });
  const create = (title: string, rest: Record<string, string> = {}) =>
    post(title, { type: 'task-create', ...taskFields, ...rest });
  return { call, post, create };
}
