const { runWt } = await import("../src/cli/wt.ts");
await runWt(process.argv.slice(2));

export {};
