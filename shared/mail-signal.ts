interface Tally {
  count: number;
  /** The highest wake number among them, or 0. */
  highest: number;
}

/** All that a doorbell learns of mail. Numbers only, so no text can travel from a message to a terminal. */
export interface MailSignal {
  ordinary: Tally;
  /** From another owner, and not yet approved. */
  pending: Tally;
}

export const noMail: MailSignal = { ordinary: { count: 0, highest: 0 }, pending: { count: 0, highest: 0 } };
