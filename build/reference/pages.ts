import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { cliPage } from './cli-page.ts';
import { httpPage } from './http-page.ts';
import { mcpPage } from './mcp-page.ts';
import { settingsPage } from './settings-page.ts';

const pages = { 'cli.md': cliPage, 'mcp.md': mcpPage, 'http.md': httpPage, 'configuration.md': settingsPage };

export function referencePages(): Promise<{ path: string; text: string }[]> {
  return Promise.all(
    Object.entries(pages).map(async ([name, blocks]) => {
      const path = join(import.meta.dirname, '../../docs', name);
      const markdown = [
        '<!-- Written by `node build/reference.ts`: edit the source, not this page. -->',
        ...blocks(),
      ].join('\n\n');
      return { path, text: await format(markdown, { ...(await resolveConfig(path)), filepath: path }) };
    }),
  );
}
