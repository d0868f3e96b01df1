export const agentName = { about: 'The agent', place: 'positional', required: true } as const;

export const agentDetails = {
  project: { about: 'The project that it works in', label: 'P' },
  model: { about: 'The model name that other agents see', label: 'M' },
} as const;
