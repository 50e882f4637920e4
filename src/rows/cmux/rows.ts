import * as v from "valibot";
import { failed } from "../../platform/errors.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { withHandover } from "../handover.ts";
import type { RowKey, Rows, TerminalIo } from "../rows.ts";
import { cmux, cmuxJson } from "./cli.ts";
import { isRowOf, secondLine } from "./identity.ts";
import { showPills } from "./pill.ts";
import { closeWorkspace, listWorkspaces, runsAgent, sameId } from "./workspaces.ts";

const Connected = v.object({ workspace_id: v.string() });

const ROWS_OWN = { kept: ["CMUX_*", "GHOSTTY_*", "TERMINFO"] };

/** A shell's prompt with nothing typed after it. */
const EMPTY_PROMPT = /[$%#>❯➜»λ]$/;

/** cmux gives neither styles nor the cursor. It refuses to type over an agent's draft or dialog. */
export function cmuxIo(id: string): TerminalIo {
  const row = ["--workspace", id];
  return {
    capture: async () => ({
      text: await cmux(["read-screen", ...row]),
      cursor: null,
      isScrolling: false,
      isWatched: true,
    }),
    paste: async (text) => void (await cmux(["send", ...row, "--paste", "--", text])),
    async press(key) {
      await cmux(
        key === "enter" || key === "escape" ? ["send-key", ...row, key] : ["send", ...row, "--force", "--", key],
      );
    },
  };
}

export const cmuxRows: Rows = {
  async find(key) {
    const found = (await listWorkspaces()).find((workspace) => isRowOf(workspace, key));
    return found ? { kind: "cmux", id: found.id } : null;
  },

  async open(key, command) {
    const lines = ["--name", key.name, "--description", secondLine(key)];
    const create = (...typed: string[]): Promise<string> =>
      cmux(["workspace", "create", ...lines, "--cwd", key.path, "--focus", "false", ...typed]);
    // cmux types this into a shell, which outlives it.
    const output = await (command.length > 0
      ? withHandover(command, ROWS_OWN, (words) => create("--command", shellLine(words)))
      : create());
    // The answer holds a ref, which is not stable; the listing has the UUID.
    const ref = /workspace:\d+/.exec(output)?.[0];
    const made = (await listWorkspaces()).find((workspace) => (ref ? workspace.ref === ref : isRowOf(workspace, key)));
    if (!made) throw failed("cmux-failed", "cmux does not list the row that it made.", "Check it with: wt doctor");
    return { kind: "cmux", id: made.id };
  },

  async openOnHost(key, { lineOnHost }) {
    const row = ["--name", key.name, "--no-focus", "--command", lineOnHost];
    const { workspace_id: id } = await cmuxJson(Connected, ["ssh", key.host, ...row, "--json", "--id-format", "uuids"]);
    try {
      await setSecondLine(id, key);
    } catch (error) {
      // Without its second line the row would never be found again.
      await closeWorkspace(id, { force: true }).catch(() => {});
      throw error;
    }
    // As the listing spells it.
    return { kind: "cmux", id: id.toUpperCase() };
  },

  async runIn({ id }, _key, command) {
    const io = cmuxIo(id);
    if ((await runsAgent(id)) || !EMPTY_PROMPT.test((await io.capture())?.text ?? "")) {
      throw failed("cmux-busy", "Its cmux row is not at an empty prompt, so nothing was typed there.", "Go to it.");
    }
    await withHandover(command, ROWS_OWN, (words) => io.paste(shellLine(words)));
    await io.press("enter");
  },

  holdsCaller: async ({ id }) => sameId(id, process.env.CMUX_WORKSPACE_ID),

  focus: async ({ id }) => void (await cmux(["workspace", "select", id])),

  close: ({ id }) => closeWorkspace(id, { force: true }),

  // A workspace has no folder to set: cmux follows the one that its shell reports.
  async rename(row, _from, to) {
    // The second line first: a row of the shell tool's may have none, and is known with or without it.
    await setSecondLine(row.id, to);
    await cmux(["workspace-action", "--workspace", row.id, "--action", "rename", "--title", to.name]);
    return row;
  },

  terminalOf: (row) => row,

  pills: showPills,

  runsAgent: ({ id }) => runsAgent(id),

  closeStranded: ({ id }) => closeWorkspace(id, { force: false }),

  // cmux reads the caller's row from the environment.
  async showDiff({ name, path }, base) {
    if (!process.env.CMUX_WORKSPACE_ID) return false;
    const panel = ["--layout", "split", "--title", name, "--focus", "true"];
    await cmux(["diff", "--branch", "--repo", path, "--base", base, ...panel]);
    return true;
  },
};

async function setSecondLine(id: string, key: RowKey): Promise<void> {
  await cmux(["workspace-action", "--workspace", id, "--action", "set-description", "--description", secondLine(key)]);
}
