const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

export function inLargestUnit(bytes: number): { amount: number; unit: string } {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return { amount: bytes / 1024 ** power, unit: units[power] ?? '' };
}
