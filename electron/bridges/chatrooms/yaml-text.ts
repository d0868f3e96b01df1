const harmless = /^\p{L}(?:[\p{L}\p{M}\p{N} .()'/_-]*[\p{L}\p{M}\p{N}.)])?$/u;
/** YAML 1.1, which PyYAML reads, takes these for booleans and null. */
const keyword = /^(?:y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$/i;
/** JSON leaves these bare, where YAML forbids them or breaks the line. */
const unprintable = /[\u007F-\u009F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g;

/** A value on one line, which readers of YAML 1.1 and 1.2 alike read back as it is. */
export function yamlValue(value: unknown): string {
  if (typeof value === 'string' && harmless.test(value) && !keyword.test(value)) return value;
  if (Array.isArray(value)) return `[${value.map(yamlValue).join(', ')}]`;
  return JSON.stringify(value ?? null).replaceAll(
    unprintable,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The protocol's dates are bare. */
export function yamlDate(value: string | null): string {
  return value !== null && /^\d{4}-\d\d-\d\d$/.test(value) ? value : yamlValue(value);
}
