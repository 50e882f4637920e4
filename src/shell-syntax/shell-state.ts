import type { Environment } from "../platform/process.ts";
import { UNKNOWN } from "./command.ts";

/** `value` is undefined once the variable is unset. */
type Variable = { value: string | undefined; exported: boolean };

/** What a shell remembers from one command to the next. A subshell works on a `fork`. */
export class ShellState {
  /** `$1`, `$2` and so on; null when they cannot be known. */
  args: readonly string[] | null = null;
  /** The folders that `popd` returns to. */
  pushed: readonly (string | null)[] = [];
  /** Only what the line itself set. Forks share the map until one of them writes. */
  #variables = new Map<string, Variable>();
  #shared = false;

  constructor(
    public cwd: string | null,
    private readonly inherited: Environment,
  ) {}

  get size(): number {
    return this.#variables.size;
  }

  fork(): ShellState {
    const copy = new ShellState(this.cwd, this.inherited);
    copy.args = this.args;
    copy.pushed = this.pushed;
    copy.#variables = this.#variables;
    copy.#shared = this.#shared = true;
    return copy;
  }

  /** Takes in a branch that may or may not have run: whatever it changed becomes unknown. */
  merge(branch: ShellState): void {
    if (branch.cwd !== this.cwd) this.cwd = null;
    if (branch.args !== this.args) this.args = null;
    if (branch.pushed !== this.pushed) this.pushed = [null];
    if (branch.#variables === this.#variables) return;
    for (const [name, { value, exported }] of branch.#variables) {
      const own = this.#variables.get(name);
      if (!own || own.value !== value || own.exported !== exported) this.set(name, UNKNOWN, exported);
    }
  }

  /** A variable that neither the line nor the environment sets may come from a profile, so it is unknown. */
  get(name: string): string {
    if (name === "PWD") return this.cwd ?? UNKNOWN;
    if (/^[1-9]\d*$/.test(name)) return this.args ? (this.args[Number(name) - 1] ?? "") : UNKNOWN;
    if (name === "@" || name === "*") return this.args?.join(" ") ?? UNKNOWN;
    const own = this.#variables.get(name);
    if (own) return own.value ?? "";
    return (name !== "OLDPWD" && Object.hasOwn(this.inherited, name) ? this.inherited[name] : undefined) ?? UNKNOWN;
  }

  set(name: string, value: string | undefined, exported = false): void {
    if (this.#shared) this.#variables = new Map(this.#variables);
    this.#shared = false;
    const wasExported = this.#variables.get(name)?.exported ?? (name !== "OLDPWD" && name in this.inherited);
    this.#variables.set(name, { value, exported: exported || wasExported });
  }

  /** What the line has changed in the environment of a child. */
  exported(): Environment {
    const env: Environment = {};
    for (const [name, { value, exported }] of this.#variables) if (exported) env[name] = value;
    return env;
  }
}
