import { counted } from "../../../src/platform/text.ts";
import { shopOnVm } from "../../e2e/remote/fixtures.ts";
import { Cmux } from "../../support/cmux/app.ts";
import type { Lab } from "../../support/lab.ts";
import { compare, emptyProgram, exec } from "../measure.ts";

export default async function (lab: Lab) {
  const { repo, there } = await shopOnVm(lab);
  const ssh = ["ssh", "-S", lab.file("master"), "-o", "ControlMaster=auto", "-o", "ControlPersist=60", "vm"];
  let made = 0;
  for (const count of [1, 10]) {
    for (; made < count; made++) await (await there.task(`task-${made}`)).commit({ [`${made}.txt`]: "work" });
    await compare({
      name: `warm \`wt -H vm list\` against \`ssh vm wt list\`, ${counted(count, "task")}, on loopback`,
      subject: () => exec(repo, ["wt", "-H", "vm", "list"]),
      baseline: () => exec(repo, [...ssh, "wt list -r shop"]),
      target: 1.3,
      rounds: 41,
    });
  }

  const empty = await emptyProgram(lab);
  lab.env.CMUX_AUTOMATION_EVENT_JSON = JSON.stringify({ name: "workspace.created" });
  await compare({
    name: "`cmux-hook` on another kind of event, against an empty binary",
    subject: () => exec(lab, ["cmux-hook", "--event"]),
    baseline: () => exec(lab, [empty]),
    target: 2,
  });

  const cmux = new Cmux(lab);
  Object.assign(lab.env, await cmux.post(cmux.home, "Claude Code", "Finished"));
  await compare({
    name: "`cmux-hook` on an ordinary notification, against an empty binary and one call to the cmux stand-in",
    subject: () => exec(lab, ["cmux-hook", "--event"]),
    baseline: () => [exec(lab, [empty]), exec(lab, ["cmux", "--json", "list-notifications"])],
    target: 1.5,
  });
}
