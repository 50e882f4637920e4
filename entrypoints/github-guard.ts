import { runHook } from "../src/cli/github-guard/hook.ts";

const argv = process.argv.slice(2);
if (argv.length === 0 || (argv.length === 1 && argv[0] === "--codex"))
  await runHook(argv.length === 0 ? "claude" : "codex");
else await (await import("../src/cli/github-guard/index.ts")).runGuard(argv);
