import { decodeWord } from "../../../remote/receive.ts";
import { enterSession } from "../../../remote/session.ts";
import { RowTarget } from "../../../remote/target.ts";
import { command } from "../../kit/command.ts";
import { actAsHost } from "../../on-host/serve.ts";

export const targetArguments = {
  host: { type: "positional", required: true, description: "The host's ssh alias" },
  target: { type: "positional", required: true, description: "What the row shows, encoded" },
} as const;

export default command({
  description: "On a host: attach this terminal to the session that a row shows",
  examples: ["wt remote enter vm1 eyJraW5kIjoiZHJpdmVyIn0"],
  args: targetArguments,
  run({ host, target }) {
    actAsHost(host);
    return enterSession(decodeWord(RowTarget, target));
  },
});
