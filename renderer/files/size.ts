import i18next from 'i18next';

const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const amount = bytes / 1024 ** power;
  return `${amount.toLocaleString(i18next.language, { maximumFractionDigits: amount < 100 ? 1 : 0 })} ${units[power]}`;
}
