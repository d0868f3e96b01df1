export const roomName = {
  about: '`general`, a room for two such as `alice-bob`, or a named room',
  place: 'positional',
  required: true,
} as const;
