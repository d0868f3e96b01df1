/** A `note` is worth knowing, but only a `fault` stops Sconsole from working. */
export type Finding =
  | { check: string; status: 'ok'; detail: string }
  | { check: string; status: 'note' | 'fault'; detail: string; fix: string };
