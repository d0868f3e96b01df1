/** Writes the reference pages under docs/ from the command specs and the contracts. */
import { writeFileSync } from 'node:fs';
import { referencePages } from './reference/pages.ts';

for (const { path, text } of await referencePages()) writeFileSync(path, text);
