// A stand-in for the cmux app, with two windows. From here on the lab's commands run inside its first row.
import { join } from "node:path";
import { shellLine } from "../../../src/platform/shell-quote.ts";
import { type Lab, until } from "../lab.ts";
import {
  addWorkspace,
  changeState,
  eventFor,
  type Fault,
  insideApp,
  readState,
  type State,
  uuid,
  type Workspace,
  writeState,
} from "./state.ts";
import { dropEndedRows, terminal, type } from "./terminals.ts";

export class Cmux {
  readonly folder: string;
  /** The row that the test's commands run in, which has the focus. */
  readonly home = uuid();
  /** The `env` of a command that was not started inside cmux. */
  readonly outside = { CMUX_WORKSPACE_ID: undefined, CMUX_SOCKET_PATH: undefined };

  /** Rows get the lab's environment as it is now. */
  constructor(readonly lab: Lab) {
    this.folder = join(lab.write("cmux/calls", ""), "..");
    const windows = [uuid(), uuid()];
    const first = {
      id: this.home,
      number: 1,
      window: windows[0]!,
      title: "~",
      description: null,
      cwd: null,
      pills: {},
    };
    const state: State = {
      env: { ...lab.env },
      windows,
      workspaces: [first],
      selected: this.home,
      made: 1,
      notifications: [],
      diffs: [],
      faults: [],
    };
    writeState(this.folder, state);
    this.#install(lab, "cmux", "cli.ts");
    Object.assign(lab.env, insideApp(this.folder, state), { CMUX_WORKSPACE_ID: this.home });
    lab.defer(() => terminal(this.folder, "kill-server"));
  }

  /** Gives a VM cmux's program, as the first ssh row does. */
  reach(vm: Lab) {
    this.#install(vm, "cmux-tui", "tui.ts");
  }

  /** Throws if any command so far was one that cmux does not have. */
  get state() {
    if (this.lab.exists("cmux/unknown")) throw new Error(`cmux refused: ${this.lab.read("cmux/unknown")}`);
    const state = readState(this.folder);
    dropEndedRows(this.folder, state);
    return state;
  }

  get calls() {
    return this.lab.read("cmux/calls").split("\n").filter(Boolean);
  }

  rows(title: string) {
    return this.state.workspaces.filter((row) => row.title === title);
  }

  change<T>(change: (state: State) => T) {
    return changeState(this.folder, change);
  }

  edit(id: string, fields: Partial<Workspace>) {
    return this.change(({ workspaces }) => Object.assign(workspaces.find((row) => row.id === id)!, fields));
  }

  fail(...faults: Fault[]) {
    return this.change((state) => Object.assign(state, { faults }));
  }

  /** A row with no terminal, in the second window. */
  addRow(fields: Partial<Workspace>) {
    return this.change((state) => addWorkspace(state, { window: state.windows[1], ...fields }));
  }

  /** Posts a notification from a row, and returns the `env` that its automation would get. */
  async post(row: string, title: string, body: unknown) {
    const id = uuid();
    const text = typeof body === "string" ? body : JSON.stringify(body);
    await this.change(({ notifications }) => notifications.push({ id, workspace_id: row, title, body: text, at: 0 }));
    return { CMUX_WORKSPACE_ID: undefined, CMUX_AUTOMATION_EVENT_JSON: eventFor(row.toLowerCase(), id.toLowerCase()) };
  }

  type(id: string, text: string) {
    type(this.folder, id, text);
  }

  screen(id: string) {
    return terminal(this.folder, "capture-pane", "-p", "-J", "-t", `=${id}:`);
  }

  shows(id: string, text: string | RegExp) {
    const matches = () => (typeof text === "string" ? this.screen(id).includes(text) : text.test(this.screen(id)));
    return until(() => `${text} in:\n${this.screen(id)}`, matches);
  }

  #install(machine: Lab, name: string, script: string) {
    const program = shellLine([process.execPath, join(import.meta.dir, script), this.folder]);
    machine.bin.write(name, `#!/bin/sh\nexec ${program} "$@"\n`, 0o755);
  }
}
