import i18next from 'i18next';
import { inLargestUnit } from '#shared/byte-units.ts';

export function formatSize(bytes: number): string {
  const { amount, unit } = inLargestUnit(bytes);
  return `${amount.toLocaleString(i18next.language, { maximumFractionDigits: amount < 100 ? 1 : 0 })} ${unit}`;
}
