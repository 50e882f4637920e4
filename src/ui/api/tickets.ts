// An action carries a ticket, by which a page that lost its connection asks what became of it.

import { failed } from "../../platform/errors.ts";

const MOST_KEPT = 500;

export class Tickets {
  readonly #outcomes = new Map<string, Promise<unknown>>();

  /** Does the work once for each ticket. */
  redeem<Outcome>(ticket: string, work: () => Promise<Outcome>): Promise<Outcome> {
    const [oldest = ""] = this.#outcomes.keys();
    if (this.#outcomes.size >= MOST_KEPT) this.#outcomes.delete(oldest);
    return this.#outcomes.getOrInsertComputed(ticket, work) as Promise<Outcome>;
  }

  /** A ticket that has not arrived is used up by this, so the answer stays true if it comes late. */
  outcomeOf(ticket: string): Promise<unknown> {
    return this.redeem(ticket, async () => {
      throw failed("not-received", "The request never reached wt ui, so nothing was done.", "Try it again.");
    });
  }
}
