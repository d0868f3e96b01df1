import { inLargestUnit } from '#shared/byte-units.ts';

export function sizeText(bytes: number): string {
  const { amount, unit } = inLargestUnit(bytes);
  return `${amount.toFixed(unit === 'B' ? 0 : 1)} ${unit}`;
}
