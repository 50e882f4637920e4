// The stand-in `cmux-tui`, cmux's program on a VM. Usage: tui.ts STATE_FOLDER ARG...
import { changeState, finish, match, notify, Refusal, unknown } from "./state.ts";
import { dropEndedRows, tuiSocket } from "./terminals.ts";

const [folder = "", ...args] = process.argv.slice(2);

await finish(() =>
  changeState(folder, (state) => {
    if (match("agent hook status claude codex --json", args)) {
      return {
        errors: [],
        providers: [
          { provider: "claude", state: "installed" },
          { provider: "codex", state: "absent" },
        ],
      };
    }
    const given = match("notify --socket= --surface= --title= --body=", args);
    if (!given || process.env.CMUX_SOCKET) return unknown(folder, args);
    const { socket, surface, title = "", body = "" } = given;
    dropEndedRows(folder, state);
    const row = state.workspaces.find(
      (each) => each.remote?.terminal === surface && tuiSocket(folder, each) === socket,
    );
    if (!row) throw new Refusal("no such terminal");
    const repeated = state.notifications.some(
      (old) => old.workspace_id === row.id && old.title === title && old.body === body && Date.now() - old.at < 5000,
    );
    return repeated ? "OK" : notify(folder, state, row.id, title, body);
  }),
);
