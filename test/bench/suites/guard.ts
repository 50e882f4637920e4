import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { gitHubClone, payload } from "../../support/guard/shop.ts";
import { CHECKOUT, DIST, type Lab, requireProgram } from "../../support/lab.ts";
import { compare, emptyProgram, exec, median, report } from "../measure.ts";

export default async function (lab: Lab) {
  const shop = await gitHubClone(lab);
  const empty = await emptyProgram(lab);
  // A program's start depends on the file system that holds it, so the guard is copied beside the empty one.
  const program = lab.file("github-guard");
  copyFileSync(join(DIST, "github-guard"), program);
  const peer = [requireProgram("node"), join(CHECKOUT, "node_modules/.bin/cc-safety-net"), "hook", "--claude-code"];

  /** A side that also checks its answer, so that a program which gives up early cannot win. */
  const asking = (argv: string[], command: string, answer: string) => {
    const input = payload(shop, command);
    return () => {
      const given = /"permissionDecision":\s*"(\w+)"/.exec(exec(shop, argv, input).stdout.toString())?.[1] ?? "none";
      if (given !== answer) throw new Error(`${argv.join(" ")} answered ${given} to ${command.slice(0, 80)}`);
    };
  };
  const guard = (command: string, answer: string) => asking([program], command, answer);

  for (const command of ["npm test", "git status --short"]) {
    const name = `github-guard on \`${command}\``;
    const subject = guard(command, "none");
    await compare({
      name: `${name} against an empty program`,
      subject,
      baseline: asking([empty], command, "none"),
      target: 1.4,
      rounds: 101,
    });
    await compare({
      name: `${name} against cc-safety-net`,
      subject,
      baseline: asking(peer, command, "none"),
      target: 0.1,
    });
  }
  for (const [command, ours, theirs] of [
    ["git push -u origin HEAD", "allow", "none"],
    ["git push --force origin main", "deny", "deny"],
  ] as const) {
    const name = `github-guard on \`${command}\` against cc-safety-net`;
    await compare({ name, subject: guard(command, ours), baseline: asking(peer, command, theirs), target: 0.25 });
  }

  const mebibyteOf = (piece: string) => piece.repeat(2 ** 20 / piece.length);
  const push = "git push origin main";
  for (const [name, command] of Object.entries({
    "a 1 MiB heredoc": `cat <<EOF\n${mebibyteOf("some $text\n")}EOF\n${push}`,
    "1 MiB of commands": `${mebibyteOf("a;")}${push}`,
    "1 MiB of braces": `echo ${mebibyteOf("{a,b}")}; ${push}`,
    "1 MiB of heredocs on one line": `cat ${mebibyteOf("<<A ")}\n${push}`,
    "1 MiB of cd": `${mebibyteOf("cd a\n")}${push}`,
    "1 MiB of functions": `${Array.from({ length: 75_000 }, (_, n) => `f${n}(){ a;}`).join("\n")}; ${push}`,
    "a push of 1 MiB of branches": `${push} ${mebibyteOf("a ")}`,
    "1 MiB of pushes": mebibyteOf("git push origin feature\n"),
    "10,000 nested substitutions": `${"echo $(".repeat(10_000)}${push}${")".repeat(10_000)}`,
  })) {
    const ask = guard(command, "deny");
    const times = [1, 2, 3].map(() => {
      const start = performance.now();
      ask();
      return performance.now() - start;
    });
    report(`github-guard on ${name}`, median(times), 1000, "ms");
  }
}
