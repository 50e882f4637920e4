import type { Lab } from "../../support/lab.ts";
import { randomSends } from "../../support/random-sends.ts";
import { report } from "../measure.ts";

export default async function (lab: Lab) {
  const { sent, killed, ...faults } = await randomSends(lab, { tasksPerAgent: 2, sendsPerTask: 50, seed: 2 });
  for (const [fault, sends] of Object.entries(faults)) {
    report(`${sent} sends at random moments, ${killed} senders killed: ${fault}`, sends.length, 0, "messages");
    if (sends.length > 0) console.error(sends.join("\n"));
  }
}
