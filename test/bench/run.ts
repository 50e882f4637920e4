import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Lab } from "../support/lab.ts";

const all = readdirSync(join(import.meta.dir, "suites")).map((file) => basename(file, ".ts"));
console.log("| Measure | Coppice | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|");
for (const suite of process.argv.length > 2 ? process.argv.slice(2) : all.sort()) {
  await using lab = new Lab();
  await (await import(`./suites/${suite}.ts`)).default(lab);
}
