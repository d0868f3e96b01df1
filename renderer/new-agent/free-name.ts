/** `wanted`, or the first of `wanted-2`, `wanted-3`… that is not among the lower-case names taken. */
export function freeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let suffix = 2; taken.has(name.toLowerCase()); suffix++) name = `${wanted}-${suffix}`;
  return name;
}
