// Loops, functions and variables let a short line stand for a vast one, and a hook must answer at once.
// Work is counted in characters handled, roughly.
const MOST_WORK = 12_000_000;

const WORK_PER_OPERATOR = 60;

export class TooMuchWork extends Error {}

export class Budget {
  #spent = 0;

  spend(work: number): void {
    this.#spent += work;
    if (this.#spent > MOST_WORK) throw new TooMuchWork();
  }

  /**
   * The parser reads each character once for every substitution around it, makes a node for each operator, and goes
   * through a line's heredocs once for each of them. Quotes are ignored in this estimate.
   */
  spendOnParsing(script: string): void {
    let heredocs = 0;
    for (const [mark] of script.matchAll(/[;|&`\n]|<</g)) {
      if (mark === "\n") heredocs = 0;
      else this.spend(mark === "<<" ? heredocs++ / 16 : WORK_PER_OPERATOR);
    }
    let depth = 1;
    let position = 0;
    for (const { 0: bracket, index } of script.matchAll(/[$<>]\(|\$\{|[)}]/g)) {
      this.spend((index - position) * depth);
      depth = bracket.length === 2 ? depth + 1 : Math.max(1, depth - 1);
      position = index;
    }
    this.spend((script.length - position) * depth);
  }
}
