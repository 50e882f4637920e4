import { runGuardHook } from "../src/cli/github-guard/hook.ts";

const argv = process.argv.slice(2);
const flag = argv.length === 1 && argv[0]?.startsWith("--") ? argv[0].slice(2) : null;
if (argv.length === 0) await runGuardHook("claude");
else if (flag && (await import("../src/runtimes/registry.ts")).AGENT_NAMES.includes(flag)) await runGuardHook(flag);
else await (await import("../src/cli/github-guard/index.ts")).runGuard(argv);
