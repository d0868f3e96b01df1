import type { Round } from '#shared/contracts/projects.ts';

export function roundText({ number, phase, order, turn }: Round): string {
  const name = order.find(({ instance_id }) => instance_id === turn)?.name ?? turn;
  return `round ${number}, ${phase} phase, ${name}’s turn`;
}
