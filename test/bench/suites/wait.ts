import type { Lab } from "../../support/lab.ts";
import { liveAgent } from "../../support/live-agent.ts";
import { median, report } from "../measure.ts";

export default async function (lab: Lab) {
  const repo = await lab.repo();
  const task = await repo.task("cart");
  await task.commit({ a: "a" });
  const agent = liveAgent(task);
  const times: number[] = [];
  for (let round = 0; round < 21; round++) {
    await agent.report("UserPromptSubmit");
    const waiting = repo.json("wait", "cart");
    await Bun.sleep(300 + round * 3);
    const start = performance.now();
    await Promise.all([agent.report("Stop"), waiting]);
    times.push(performance.now() - start);
  }
  report("wt wait, from the start of the Stop hook to its own exit", median(times), 100, "ms");
}
