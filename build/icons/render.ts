/** Draws the PNGs in this folder from app.svg: `node build/icons/render.ts`. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { getChromium } from '../test-browser.ts';

const badge = '#badge { display: inline }';
const template = '#tile { display: none } #prompt { stroke: #000 } #bell, #badge { fill: #000 }';
const pictures = [
  { name: 'app', size: 512, style: '' },
  { name: 'tray', size: 64, style: '' },
  { name: 'tray-attention', size: 64, style: badge },
  { name: 'trayTemplate', size: 22, style: template },
  { name: 'trayTemplate@2x', size: 44, style: template },
  { name: 'tray-attentionTemplate', size: 22, style: template + badge },
  { name: 'tray-attentionTemplate@2x', size: 44, style: template + badge },
];

const svg = readFileSync(join(import.meta.dirname, 'app.svg'), 'utf8');
const browser = await chromium.launch({ executablePath: await getChromium() });
const page = await browser.newPage();
for (const { name, size, style } of pictures) {
  await page.setViewportSize({ width: size, height: size });
  await page.setContent(`<style>body { margin: 0 } svg { display: block } ${style}</style>${svg}`);
  await page.screenshot({ path: join(import.meta.dirname, `${name}.png`), omitBackground: true });
}
await browser.close();
