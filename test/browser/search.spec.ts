import { expect } from '@playwright/test';
import { button, details, test } from './console-page.ts';
import { enrol, openView, posts } from './rooms-page.ts';

test('a two-character Chinese word is found in mail, posts and tasks, and each hit opens', async ({
  page,
  host,
}) => {
  await host.call('PUT /api/settings/:key', { key: 'limits.sendsPerMinute', value: 1000 });
  await enrol(host, 'bob');
  const alice = await enrol(host, 'alice', 'shop');
  await alice.call('POST /api/messages', { to: 'bob', content: '请检查迁移脚本 <b>soon</b>' });
  await alice.post('Numbers', { room: 'schema', content: '哪个迁移编号可用' });
  await Promise.all(Array.from({ length: 110 }, (_, n) => alice.post(`Post ${n}`, { room: 'schema' })));
  await alice.create('编写迁移文档');

  await openView(page, 'Search');
  await page.keyboard.insertText('迁移');
  const hits = page.getByRole('list', { name: 'Search results' }).getByRole('button');
  await expect(hits.locator('mark')).toHaveText(['迁移', '迁移', '迁移', '迁移']);

  await hits.filter({ hasText: '<b>soon</b>' }).click();
  await expect(details(page).getByRole('article')).toContainText('请检查迁移脚本');
  await hits.filter({ hasText: '#schema' }).click();
  await expect(posts(page).filter({ hasText: '哪个迁移编号可用' })).toBeInViewport();

  await openView(page, 'Search');
  await page.getByLabel('What to find').selectOption('Tasks');
  await hits.click();
  await expect(page.getByRole('dialog', { name: 'T-001 编写迁移文档' })).toBeVisible();
  await button(page, 'Close').click();

  await openView(page, 'Search');
  await page.keyboard.insertText('(nowhere');
  await expect(page.getByText('Nothing matches')).toBeVisible();
});
