import type { ReactNode } from 'react';
import { formatDate } from './format-date.ts';

/** The time of day, with the date unless it is today. */
export function formatTime(timestamp: string, withSeconds = false): string {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  return formatDate(date, {
    ...(isToday ? {} : { month: 'short', day: 'numeric' }),
    hour: '2-digit',
    minute: '2-digit',
    second: withSeconds ? '2-digit' : undefined,
    hourCycle: 'h23',
  });
}

export function Time({ at, withSeconds }: { at: string; withSeconds?: boolean }): ReactNode {
  return (
    <time dateTime={at} title={formatDate(new Date(at), { dateStyle: 'medium', timeStyle: 'medium' })}>
      {formatTime(at, withSeconds)}
    </time>
  );
}
