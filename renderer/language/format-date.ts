import i18next from 'i18next';

const formats = new Map<string, Intl.DateTimeFormat>();

/** In the present language. `toLocaleString` builds its format at each call, which slows a list. */
export function formatDate(date: Date, options: Intl.DateTimeFormatOptions): string {
  if (Number.isNaN(date.getTime())) return String(date);
  // A format keeps the time zone that it was made in, and a laptop travels.
  const key = JSON.stringify([i18next.language, new Date().getTimezoneOffset(), options]);
  const format = formats.get(key) ?? new Intl.DateTimeFormat(i18next.language, options);
  formats.set(key, format);
  return format.format(date);
}
