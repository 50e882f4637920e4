// The stand-in `cmux`. It knows only these commands and flags, and takes none that acts on a row without naming it.
// Usage: cli.ts STATE_FOLDER ARG...
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import {
  addWorkspace,
  changeState,
  finish,
  match,
  notify,
  Refusal,
  type State,
  same,
  unknown,
  type Workspace,
} from "./state.ts";
import { dropEndedRows, paste, processesIn, startTerminal, terminal, type } from "./terminals.ts";

const [folder = "", ...args] = process.argv.slice(2);
appendFileSync(join(folder, "calls"), `${args.join(" ")}\n`);

function refuse(message: string): never {
  throw new Refusal(message);
}

/** Refs and indexes change under the caller, so only a UUID will do. */
function row(state: State, id = "") {
  if (!/^[0-9a-f-]{36}$/i.test(id)) unknown(folder, args);
  return state.workspaces.find((each) => same(each.id, id)) ?? refuse("not_found: Workspace not found");
}

function add(state: State, fields: Partial<Workspace>, command?: string) {
  const made = addWorkspace(state, fields);
  startTerminal(folder, state, made, command);
  return made;
}

function listed(state: State, { id, number, title, description, cwd, pinned = false, remote }: Workspace) {
  const connection = remote
    ? { enabled: true, destination: remote.destination, state: "connected", backend: remote.backend }
    : { enabled: false, destination: null, state: "disconnected" };
  const selected = id === state.selected;
  return {
    id,
    ref: `workspace:${number}`,
    title,
    description,
    current_directory: cwd,
    pinned,
    selected,
    remote: connection,
  };
}

const METHODS =
  "workspace.list workspace.create workspace.action workspace.close workspace.select notification.list notification.dismiss system.top surface.read_text";

/** A handler that returns nothing prints OK. */
const COMMANDS: Record<string, (state: State, given: Record<string, string>) => unknown> = {
  ping: () => "PONG",
  capabilities: () => ({ methods: METHODS.split(" ") }),
  "automation reload": () => {},
  "reload-config": () => {},
  "list-windows --json": (state) => state.windows.map((id, index) => ({ id, index, key: index === 0 })),
  "workspace list --json --window=": (state, { window }) => {
    const index = state.windows.findIndex((id) => same(id, window));
    if (index < 0 || (index > 0 && state.faults.includes("listing-fails"))) refuse("unavailable: Window is not ready");
    const workspaces = state.workspaces.filter((each) => same(each.window, window)).map((each) => listed(state, each));
    return state.faults.includes("bare-arrays") ? workspaces : { window_ref: `window:${index + 1}`, workspaces };
  },
  "workspace create --name= --description= --cwd= [--focus=] [--command=]": (state, given) => {
    const made = add(state, { title: given.name, description: given.description, cwd: given.cwd }, given.command);
    if (given.focus !== "false") state.selected = made.id;
    return `OK workspace:${made.number}`;
  },
  "ssh <alias> --name= [--no-focus] --command= --json --id-format=": (state, given) => {
    if (given["id-format"] !== "uuids") unknown(folder, args);
    const destination = given.alias!;
    const remote = { destination, backend: "cmux-tui", terminal: `term_${crypto.randomUUID().replaceAll("-", "")}` };
    const made = add(state, { title: given.name, remote }, given.command);
    if (!given["no-focus"]) state.selected = made.id;
    return { workspace_id: made.id.toLowerCase(), remote: { enabled: true, destination } };
  },
  "workspace select <id>": (state, { id }) => {
    state.selected = row(state, id).id;
  },
  "workspace close <id> [--force]": (state, { id, force }) => {
    const found = row(state, id);
    if (found.pinned) refuse("protected: Workspace is pinned");
    if (!force && processesIn(folder, found).length > 0) {
      refuse("confirmation_required: Workspace has a running process; retry with --force");
    }
    if (state.faults.includes("keeps-rows")) return;
    state.workspaces = state.workspaces.filter((each) => each !== found);
    state.notifications = state.notifications.filter(({ workspace_id }) => workspace_id !== found.id);
    terminal(folder, "kill-session", "-t", `=${found.id}`);
  },
  "workspace-action --workspace= --action= --description=": (state, { workspace, action, description }) => {
    if (action !== "set-description") unknown(folder, args);
    if (state.faults.includes("tagging-fails")) refuse("internal_error: Could not set the description");
    row(state, workspace).description = description!;
  },
  "workspace-action --workspace= --action= --title=": (state, { workspace, action, title }) => {
    if (action !== "rename") unknown(folder, args);
    row(state, workspace).title = title!;
  },
  "notify --title= [--subtitle=] [--body=] --workspace= [--desktop=]": (state, { workspace, title, body = "" }) =>
    notify(folder, state, row(state, workspace).id, title!, body),
  "list-notifications --json": (state) =>
    state.notifications.map(({ at, ...rest }) => ({ ...rest, subtitle: "", is_read: false, created_at: new Date(at) })),
  "dismiss-notification --id=": (state, { id }) => {
    state.notifications = state.notifications.filter((each) => !same(each.id, id));
  },
  "set-status <key> <value> [--icon=] [--color=] [--priority=] --workspace=": (
    state,
    { workspace, key, value, color },
  ) => {
    if (color && !/^#[0-9a-f]{6}$/i.test(color)) unknown(folder, args);
    row(state, workspace).pills[key!] = { value: value!, color };
  },
  "clear-status <key> --workspace=": (state, { workspace, key }) => void delete row(state, workspace).pills[key!],
  "send --workspace= [--paste] [--force] <text>": (state, { workspace, paste: isPaste, force, text = "" }) => {
    const { id } = row(state, workspace);
    if (!force && /^ *[❯›] 1\. /m.test(terminal(folder, "capture-pane", "-p", "-t", `=${id}:`)))
      refuse("agent_busy: The agent is showing a dialog; retry with --force");
    if (isPaste) paste(folder, id, text);
    else type(folder, id, text.replace(/\\[nr]/g, "\r").replace(/\\t/g, "\t"));
  },
  "send-key --workspace= enter": (state, { workspace }) => type(folder, row(state, workspace).id, "\r"),
  "read-screen --workspace=": (state, { workspace }) =>
    terminal(folder, "capture-pane", "-p", "-J", "-t", `=${row(state, workspace).id}:`),
  "top --workspace= --json": (state, { workspace }) => {
    const found = row(state, workspace);
    const agents = processesIn(folder, found).filter((name) => /^(claude|codex)/.test(name));
    const resources = { process_count: agents.length + Number(found.agent ?? false) };
    return { caller: { workspace_id: process.env.CMUX_WORKSPACE_ID ?? null }, coding_agents: [{ resources }] };
  },
  "diff --branch --repo= --base= --layout= --title= --focus=": (state, given) => {
    state.diffs.push({ ...given, beside: row(state, process.env.CMUX_WORKSPACE_ID).id });
  },
};

await finish(() =>
  changeState(folder, (state) => {
    if (match("version", args)) return "cmux 0.65.2 (1)";
    if (state.faults.includes("no-live-socket")) refuse("No live cmux socket found");
    if (state.faults.includes("not-running")) refuse(`Socket not found at ${join(folder, "cmux.sock")}`);
    if (state.faults.includes("refuses") || !process.env.CMUX_SOCKET_PATH) {
      refuse("ERROR: Access denied — only processes started inside cmux can connect");
    }
    dropEndedRows(folder, state);
    for (const [usage, handler] of Object.entries(COMMANDS)) {
      const given = match(usage, args);
      if (given) return handler(state, given) ?? "OK";
    }
    return unknown(folder, args);
  }),
);
