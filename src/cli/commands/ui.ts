import { usage } from "../../platform/errors.ts";
import { serveUi } from "../../ui/server.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";

export default command({
  description: "Serve a live page from which to start, steer, review and land tasks",
  details: "It listens on 127.0.0.1 until Ctrl-C. Whoever has the printed address can run any program as you.",
  examples: ["wt ui", "wt ui --port 8123"],
  args: {
    port: { type: "integer", min: 0, description: "Listen on this port (default: 2677, or any that is free)" },
    json: jsonFlag,
  },
  async run(args) {
    if ((args.port ?? 0) > 65_535) throw usage("bad-value", `There is no port ${args.port}.`, "Give one up to 65535.");
    const { url, port, stop } = serveUi(args.port, process.cwd());
    // Each listener serves once, so a second Ctrl-C ends `wt` at once.
    const interrupted = new Promise((resolve) => {
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
    });
    answer(args.json, { url, port }, () => url);
    if (process.env.SSH_CONNECTION)
      log.info(`From your own machine, first run: ssh -NL ${port}:127.0.0.1:${port} <host>`);
    log.info("Open that address in a browser. Ctrl-C stops it.");
    await interrupted;
    await stop();
  },
});
