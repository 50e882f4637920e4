// Which task git is asked about next. Asking about all of them all the time would slow the agents down.

export type Candidate = {
  /** `own`: its branch, index, sessions or jobs changed. `shared`: its base or the settings did. */
  cue: "own" | "shared" | null;
  /** An agent is at work in it, or a page has it open. */
  hot: boolean;
  /** Milliseconds since it was last read. */
  age: number;
};

const FRESH_MS = 700;
const HOT_WEIGHT = 10;

/** Those known to have changed, and then those in which a file may have been edited, which leaves no cue. */
export function takeTurns<Item extends Candidate>(items: Item[]): { changed: Item[]; doubtful: Item[] } {
  const overdue = ({ hot, age }: Item): number => age * (hot ? HOT_WEIGHT : 1);
  const sorted = items.toSorted((a, b) => overdue(b) - overdue(a));
  return {
    changed: [...sorted.filter(({ cue }) => cue === "own"), ...sorted.filter(({ cue }) => cue === "shared")],
    doubtful: sorted.filter(({ cue, age }) => cue === null && age >= FRESH_MS),
  };
}
