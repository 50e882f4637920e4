import { answerCalls } from "../../../remote/move/connection.ts";
import { thisSide } from "../../../remote/move/here.ts";
import { command } from "../../kit/command.ts";
import { write } from "../../kit/output.ts";

export default command({
  description: "On a host: take this machine's part in a move, as standard input asks",
  examples: ["wt remote move"],
  async run() {
    const gone = new AbortController();
    await using side = thisSide(gone.signal);
    await answerCalls(side, Bun.stdin.stream(), (bytes) => write(1, bytes), gone);
  },
});
