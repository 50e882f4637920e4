// Which task git is asked about next. Asking about all of them all the time would slow the agents down.

export type Candidate = {
  /** `own`: its branch, index, sessions or jobs changed. `shared`: its base or the settings did. */
  cue: "own" | "shared" | null;
  /** Its files are watched, and none has been written since it was read. */
  quiet: boolean;
  /** An agent is at work in it, or a page has it open. */
  hot: boolean;
  /** Milliseconds since it was last read. */
  age: number;
};

const FRESH_MS = 700;
/** A watch can miss a write: on a network disk, say. */
const QUIET_MS = 60_000;
const HOT_WEIGHT = 10;

/** Those known to have changed, and then those in which a file may have been edited. */
export function takeTurns<Item extends Candidate>(items: Item[]): { changed: Item[]; doubtful: Item[] } {
  const overdue = ({ quiet, hot, age }: Item): number => (age * (hot ? HOT_WEIGHT : 1)) / (quiet ? QUIET_MS : FRESH_MS);
  const sorted = items.toSorted((a, b) => overdue(b) - overdue(a));
  return {
    changed: [...sorted.filter(({ cue }) => cue === "own"), ...sorted.filter(({ cue }) => cue === "shared")],
    doubtful: sorted.filter((item) => item.cue === null && item.age >= FRESH_MS && overdue(item) >= 1),
  };
}
