import { streamCommand } from "../../../remote/call.ts";
import { checkedHost } from "../../../remote/ssh.ts";
import { command } from "../../kit/command.ts";
import { passingStreams } from "../../on-host/forward.ts";
import { rootArgument } from "./upload-pack.ts";

export default command({
  description: "For git fetch here: stand in for the upload-pack of a repository on a host",
  examples: ["wt remote tunnel vm1 /home/dev/shop"],
  args: {
    host: { type: "positional", required: true, description: "The host's ssh alias" },
    root: rootArgument,
    prompts: { type: "boolean", description: "Let ssh ask for a passphrase" },
  },
  async run({ host, root, prompts }) {
    const request = { argv: ["remote", "upload-pack", "--", root], repo: null };
    const input = Bun.stdin.stream().getReader();
    async function* fromGit(): AsyncGenerator<Uint8Array> {
      for (let next = await input.read(); !next.done; next = await input.read()) yield next.value;
    }
    try {
      return await streamCommand(checkedHost(host), request, { ...passingStreams(), prompts, input: fromGit() });
    } finally {
      // Git keeps its end open until this process has gone.
      await input.cancel();
    }
  },
});
