import { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

/** Nothing, when there are no rows. */
export function markdownTable(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  return [headings, headings.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

export function codeBlock(language: string, text: string): string {
  return `\`\`\`${language}\n${text}\n\`\`\``;
}

export function inputTable(input: z.ZodObject): string {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  const rows = Object.entries(properties as Record<string, Schema>).map(([name, field]) => {
    const fallback = field.default === undefined ? 'no' : `no (default \`${JSON.stringify(field.default)}\`)`;
    return [
      `\`${name}\``,
      `\`${shapeOf(field)}\``,
      required.includes(name) ? 'yes' : fallback,
      field.description ?? '',
    ];
  });
  return markdownTable(['Field', 'Type', 'Required', 'Meaning'], rows);
}

export function outputShape(output: z.ZodType): string {
  return shapeOf(z.toJSONSchema(output, { unrepresentable: 'any' }));
}

/** As a TypeScript type, which is shorter to read than JSON Schema. */
function shapeOf(schema: Schema): string {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map(shapeOf).join(' | ');
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (values) return values.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.type === 'array') return `Array<${shapeOf(schema.items as Schema)}>`;
  if (!schema.properties) return [schema.type ?? 'unknown'].flat().join(' | ');
  const fields = Object.entries(schema.properties as Record<string, Schema>).map(
    ([name, field]) => `${name}${schema.required?.includes(name) ? '' : '?'}: ${shapeOf(field)}`,
  );
  return `{${fields.join(', ')}}`;
}
