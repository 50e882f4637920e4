import type { Lab } from "../../support/lab.ts";
import { median, report } from "../measure.ts";

const filled = (piece: string) => piece.repeat(800_000 / piece.length);
/** Five tasks, since one brief may hold only 1 MiB. */
const goalOf = (body: string) => [1, 2, 3, 4, 5].map((n) => `### Task ${n}: Part ${n}\n\n${body}\n\n`).join("");
const stairs = (depth: number) => Array.from({ length: depth }, (_, n) => `${"  ".repeat(n)}- x\n`).join("");

export default async function (lab: Lab) {
  for (const [name, text] of Object.entries({
    "short list items": goalOf(filled("- x\n")),
    "lists nested to the limit": goalOf(filled(stairs(99))),
    "lists nested past the limit": goalOf(stairs(850)),
    "quotes nested to the limit": goalOf(filled(`${"> ".repeat(99)}x\n\n`)),
    "open brackets and stars": goalOf(filled("[*_`<")),
    "one table": goalOf(`a|b\n-|-\n${filled("a|b\n")}`),
    "code fences": goalOf(filled("```\nx\n```\n")),
    "colour codes": goalOf(filled("\x1b[31mx\x1b[0m\n")),
  })) {
    const file = lab.write("goal.md", text);
    const times: number[] = [];
    for (const round of [1, 2, 3]) {
      const repo = await lab.repo(`${name} ${round}`);
      const start = performance.now();
      const { code, stderr } = await repo.wt("goal", "import", "--file", file);
      times.push(performance.now() - start);
      if ((code !== 0) !== name.includes("past")) throw new Error(`${name}: exit ${code}\n${stderr}`);
    }
    report(`wt goal import, 4 MB of ${name}`, median(times), 2000, "ms");
  }
}
