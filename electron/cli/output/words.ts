export function messageCount(count: number): string {
  return count === 1 ? '1 message' : `${count} messages`;
}

export function yesOrNo(value: boolean): string {
  return value ? 'yes' : 'no';
}
