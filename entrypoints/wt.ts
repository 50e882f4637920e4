import { hook } from "../src/cli/hook.ts";
import { AGENT_NAMES } from "../src/runtimes/registry.ts";

const argv = process.argv.slice(2);
const runtime = argv.length === 2 && argv[0] === "hook" && AGENT_NAMES.find((name) => name === argv[1]);

// A hook runs before every tool call, so it does not pay for the command kit.
if (runtime) await hook(runtime);
else await (await import("../src/cli/wt.ts")).runWt(argv);
