import { z } from 'zod';
import { nothing, portNumber, type Routes } from './route.ts';

const metricsStatus = z.object({
  enabled: z.boolean(),
  urls: z.array(z.string()).describe('Where Prometheus can scrape'),
  problem: z.string().nullable().describe('Why it is not listening'),
});

export const metricsRoutes = {
  'GET /api/metrics': {
    summary: 'Whether and where Prometheus metrics are served',
    access: ['owner'],
    input: nothing,
    output: metricsStatus,
  },
  'PUT /api/metrics': {
    summary: 'Turn the listener for Prometheus on, or off, which ends its token',
    access: ['owner'],
    input: z.object({
      enabled: z.boolean(),
      listen: z
        .string()
        .trim()
        .max(255)
        .optional()
        .describe('By default the last address, at first 127.0.0.1'),
      port: portNumber.optional().describe('By default the last one, at first 58094; 0 takes any free port'),
      token: z
        .string()
        .trim()
        .regex(/^[!-~]{32,200}$/, 'expected 32 to 200 ASCII characters with no space')
        .optional()
        .describe('The scraper’s token; by default the last one, or a new one'),
    }),
    output: metricsStatus.extend({ token: z.string().nullable().describe('Set if a new one was made') }),
  },
} as const satisfies Routes;

export type MetricsStatus = z.infer<typeof metricsStatus>;
