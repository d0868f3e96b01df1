import { Gauge, Registry } from '@prometheus-io/client';
import { counted } from './counters.ts';
import type { Reading } from './reading.ts';

export const { contentType } = counted;

/** In Prometheus's text format. The gauges are made anew, so that one that could not be read is absent and not stale. */
export function expose(readings: Reading[]): Promise<string> {
  const gauges = new Registry();
  for (const reading of readings) {
    const options = { name: reading.name, help: reading.help, registers: [gauges] };
    if ('value' in reading) new Gauge(options).set(reading.value);
    else {
      const gauge = new Gauge({ ...options, labelNames: [reading.label] });
      for (const [word, value] of Object.entries(reading.values)) gauge.labels(word).set(value);
    }
  }
  return Registry.merge([gauges, counted]).metrics();
}
