import { decodeWord } from "../../../remote/receive.ts";
import { checkedHost } from "../../../remote/ssh.ts";
import { RowTarget } from "../../../remote/target.ts";
import { command } from "../../kit/command.ts";
import { visit } from "../../on-host/visit.ts";
import { targetArguments } from "./enter.ts";

export default command({
  description: "In a tmux row: show a host's session, connecting again whenever the line drops",
  examples: ["wt remote follow vm1 eyJraW5kIjoiZHJpdmVyIn0"],
  args: targetArguments,
  run: ({ host, target }) => visit(checkedHost(host), decodeWord(RowTarget, target), null),
});
