import { expect } from '@playwright/test';
import { button, choose, details, test, threads } from './console-page.ts';
import { enrol, openView, posts } from './rooms-page.ts';

test('a mention is completed by keyboard, reaches the inbox and leads back to its room', async ({
  page,
  host,
}) => {
  await enrol(host, 'bob');
  await enrol(host, 'bonnie');
  await openView(page, 'Rooms');
  const box = page.getByLabel('Post in general');
  const offered = page.getByRole('listbox').getByRole('option');
  await box.pressSequentially('me@bo');
  await expect(offered).toHaveCount(0);
  await box.fill('');
  await box.pressSequentially('请@bo');
  await expect(offered).toHaveText(['bob', 'bonnie']);
  await box.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await expect(box).toHaveValue('请@bo');
  await box.press('ArrowDown');
  await box.press('Enter');
  await page.keyboard.type('look at `@bonnie`');
  await expect(box).toHaveValue('请@bonnie look at `@bonnie`');
  await page
    .locator('.post-composer input[type=file]')
    .setInputFiles({ name: 'plan.txt', mimeType: 'text/plain', buffer: Buffer.from('Step one') });
  await expect(page.getByRole('list', { name: 'Attachments' })).toContainText('plan.txt');
  await box.press('Control+Enter');
  await expect(posts(page).locator('mark')).toHaveText(['@bonnie']);

  await choose(page, 'bonnie');
  await threads(page).click();
  await expect(details(page).getByRole('article')).toContainText('Post in a room');
  await button(page, 'Open in its room').click();
  await posts(page).getByText('plan.txt').click();
  await expect(page.getByRole('dialog')).toContainText('Step one');
});

test('the composer asks for a type’s fields, and shows a refusal by its field', async ({ page, host }) => {
  await (await enrol(host, 'alice')).create('Split the table');
  await openView(page, 'Rooms');
  await page.getByLabel('Type of post').selectOption('task-done');
  await button(page, 'Post').click();
  const task = page.getByLabel('Task', { exact: true });
  await expect(task).toHaveAccessibleDescription('A task-done needs ref.');
  await task.selectOption('T-001');
  await button(page, 'Post').click();
  await expect(posts(page).last()).toContainText('T-001 is done.');
});

test('rooms count what is unread, follow the chosen agent’s project, and keep markup as text', async ({
  page,
  host,
}) => {
  const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
  await enrol(host, 'bob');
  const alice = await enrol(host, 'alice', 'shop');
  await alice.post('<b>Hello</b>', { room: 'design', content: `**bold**\n\n${markup}` });
  await choose(page, 'alice');
  await openView(page, 'Rooms');
  await expect(page.getByRole('combobox', { name: 'Project' })).toHaveValue('shop');
  await page.getByTitle('1 unread').click();
  await expect(posts(page)).toContainText(markup);
  await expect(posts(page).getByRole('heading')).toHaveText('<b>Hello</b>');
  await expect(posts(page).locator('p strong')).toHaveText('bold');
  await expect(posts(page).locator('img, script')).toHaveCount(0);

  await button(page, 'New room').click();
  await page.getByLabel('Name').fill('Release');
  await button(page, 'Create').click();
  await expect(page.getByLabel('Post in release')).toBeVisible();
  await expect(page.getByTitle('1 unread')).toBeHidden();
});

test('a long room opens at its end, follows new posts and scrolls back to its first', async ({
  page,
  host,
}) => {
  await host.call('PUT /api/settings/:key', { key: 'limits.sendsPerMinute', value: 1000 });
  const alice = await enrol(host, 'alice');
  await alice.post('The oldest');
  await Promise.all(Array.from({ length: 130 }, (_, n) => alice.post(`Post ${n}`)));
  await alice.post('The latest');
  await openView(page, 'Rooms');
  await expect(page.getByText('The latest')).toBeInViewport();
  await page.getByLabel('Type of post').selectOption('task-update');
  await expect(page.getByText('The latest')).toBeInViewport();
  await alice.post('Later still', { content: 'A line\n\n'.repeat(8) });
  await expect(posts(page).last().getByText('A line').last()).toBeInViewport();

  await posts(page).last().hover();
  await expect(async () => {
    await page.mouse.wheel(0, -5000);
    expect(await posts(page).first().textContent()).toContain('The oldest');
  }).toPass();
  expect(await posts(page).count()).toBeLessThan(50);
  await button(page, 'Latest').click();
  await expect(page.getByText('Later still')).toBeInViewport();
});
