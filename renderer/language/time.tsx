import i18next from 'i18next';
import type { ReactNode } from 'react';

/** The time of day, with the date unless it is today. */
export function formatTime(timestamp: string, withSeconds = false): string {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(i18next.language, {
    ...(isToday ? {} : { month: 'short', day: 'numeric' }),
    hour: '2-digit',
    minute: '2-digit',
    second: withSeconds ? '2-digit' : undefined,
    hourCycle: 'h23',
  });
}

export function Time({ at, withSeconds }: { at: string; withSeconds?: boolean }): ReactNode {
  return (
    <time dateTime={at} title={new Date(at).toLocaleString(i18next.language)}>
      {formatTime(at, withSeconds)}
    </time>
  );
}
