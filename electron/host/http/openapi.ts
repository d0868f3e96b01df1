import { z } from 'zod';
import type { Route } from '#shared/contracts/route.ts';
import { version } from '../version.ts';

type Schema = z.core.JSONSchema.BaseSchema;

const errorSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

const binary = { type: 'string', format: 'binary' };
const fileBytes = { content: { 'application/octet-stream': { schema: binary } } };
const uploadForm = {
  content: {
    'multipart/form-data': { schema: { type: 'object', properties: { file: binary }, required: ['file'] } },
  },
};

export function openApiDocument(routes: Record<string, Route>): Record<string, unknown> {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const [key, route] of Object.entries(routes)) {
    const [method = '', pattern = ''] = key.split(' ');
    (paths[pattern.replace(/:(\w+)/g, '{$1}')] ??= {})[method.toLowerCase()] = operation(
      method,
      pattern,
      route,
    );
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Sconsole', version },
    components: {
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      schemas: { Error: schemaOf(errorSchema, 'output') },
    },
    paths,
  };
}

function operation(method: string, pattern: string, route: Route): object {
  const { properties = {}, required = [] } = schemaOf(route.input, 'input');
  const inPath = (name: string): boolean => pattern.split('/').includes(`:${name}`);
  const hasBody = method === 'POST' || method === 'PUT';
  const fields = Object.entries(properties);
  const body = {
    type: 'object',
    properties: Object.fromEntries(fields.filter(([name]) => !inPath(name))),
    required: required.filter((name) => !inPath(name)),
  };
  return {
    summary: route.summary,
    security: route.access === 'public' ? [] : route.access.map((right) => ({ bearer: [right] })),
    parameters: fields
      .filter(([name]) => inPath(name) || !hasBody)
      .map(([name, schema]) => ({
        name,
        in: inPath(name) ? 'path' : 'query',
        required: inPath(name) || required.includes(name),
        schema,
      })),
    ...(hasBody && { requestBody: route.stream === 'upload' ? uploadForm : json(body) }),
    responses: {
      [route.socket ? 101 : 200]: {
        description: route.socket ? 'A WebSocket' : 'Done',
        ...(route.stream === 'download' ? fileBytes : json(schemaOf(route.output, 'output'))),
      },
      default: { description: 'A refusal', ...json({ $ref: '#/components/schemas/Error' }) },
    },
  };
}

function schemaOf(schema: z.ZodType, io: 'input' | 'output'): Schema {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  return converted;
}

function json(schema: object): object {
  return { content: { 'application/json': { schema } } };
}
