// The state of the stand-in cmux app, in a file that its command-line programs share.
import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { acquireLock } from "../../../src/platform/lock.ts";

export type Workspace = {
  id: string;
  number: number;
  window: string;
  title: string;
  description: string | null;
  cwd: string | null;
  pinned?: boolean;
  /** For an ssh row. */
  remote?: { destination: string; backend: string; terminal: string };
  /** It has a real terminal, and is gone when that ends. */
  live?: boolean;
  /** `top` reports an agent, as for one that was started by hand. */
  agent?: boolean;
  pills: Record<string, { value: string; color?: string }>;
};
export type Notification = { id: string; workspace_id: string; title: string; body: string; at: number };
export type Fault =
  "not-running" | "no-live-socket" | "refuses" | "listing-fails" | "tagging-fails" | "keeps-rows" | "bare-arrays";
export type State = {
  env: Record<string, string>;
  windows: string[];
  workspaces: Workspace[];
  selected: string;
  made: number;
  notifications: Notification[];
  diffs: Record<string, string>[];
  faults: Fault[];
};

export class Refusal extends Error {}

export const uuid = () => crypto.randomUUID().toUpperCase();
export const same = (a: string, b = "") => a.toLowerCase() === b.toLowerCase();

export function readState(folder: string): State {
  return JSON.parse(readFileSync(join(folder, "state.json"), "utf8"));
}

export function writeState(folder: string, state: State) {
  writeFileSync(join(folder, "next.json"), JSON.stringify(state));
  renameSync(join(folder, "next.json"), join(folder, "state.json"));
}

export async function changeState<T>(folder: string, change: (state: State) => T) {
  using _lock = await acquireLock(join(folder, "lock"));
  const state = readState(folder);
  const result = change(state);
  writeState(folder, state);
  return result;
}

export function addWorkspace(state: State, fields: Partial<Workspace>): Workspace {
  const blank = { window: state.windows[0]!, title: "", description: null, cwd: null, pills: {} };
  const made = { id: uuid(), number: ++state.made, ...blank, ...fields };
  state.workspaces.push(made);
  return made;
}

/** A command or flag that cmux does not have. It fails the test, even where the product carries on. */
export function unknown(folder: string, args: string[]): never {
  appendFileSync(join(folder, "unknown"), `${args.join(" ")}\n`);
  throw new Refusal(`Unknown command or flag: ${args.join(" ")}`);
}

/**
 * Reads `args` against a usage such as "notify --title= [--body=] [--json] <id>". Null when the command is another,
 * or has a flag too many or too few.
 */
export function match(usage: string, args: string[]): Record<string, string> | null {
  const parts = usage.split(" ");
  const operands = parts.filter((part) => !/^\[?--/.test(part));
  const found: Record<string, string> = {};
  const words: string[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const flag = parts.find((part) => part.replace(/[[\]=]/g, "") === word);
    if (word === "--") words.push(...rest.splice(0));
    else if (!word.startsWith("--")) words.push(word);
    else if (!flag || (flag.includes("=") && rest.length === 0)) return null;
    else found[word.slice(2)] = flag.includes("=") ? rest.shift()! : "true";
  }
  if (words.length !== operands.length) return null;
  for (const [index, operand] of operands.entries()) {
    if (operand.startsWith("<")) found[operand.slice(1, -1)] = words[index]!;
    else if (operand !== words[index]) return null;
  }
  return parts.every((part) => !part.startsWith("--") || part.slice(2).replace("=", "") in found) ? found : null;
}

/** Records a notification and starts the automations as cmux does: under sh, with no streams and the text redacted. */
export function notify(folder: string, state: State, row: string, title: string, body: string) {
  const id = uuid();
  state.notifications.push({ id, workspace_id: row, title, body, at: Date.now() });
  const file = join(state.env.HOME!, ".cmuxterm/automations.json");
  for (const rule of existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).rules : []) {
    if (rule.enabled === false || rule.when.event !== "notification.created") continue;
    const env = { ...insideApp(folder, state), CMUX_AUTOMATION_EVENT_JSON: eventFor(row, id) };
    for (const { command } of rule.then) {
      Bun.spawn(["/bin/sh", "-c", command], {
        env,
        cwd: "/",
        stdio: ["ignore", "ignore", "ignore"],
        detached: true,
      }).unref();
    }
  }
  return id;
}

export function eventFor(row: string, id: string) {
  return JSON.stringify({ name: "notification.created", seq: 1, workspace_id: row, payload: { notification_id: id } });
}

/** The socket's variable stands for being a descendant of the app. */
export function insideApp(folder: string, state: State) {
  return { ...state.env, CMUX_SOCKET_PATH: join(folder, "cmux.sock") };
}

export function finish(work: () => Promise<unknown>) {
  return work().then(
    (output) => console.log(typeof output === "string" ? output : JSON.stringify(output)),
    (error) => {
      console.error(`Error: ${error instanceof Refusal ? error.message : error.stack}`);
      process.exitCode = 1;
    },
  );
}
