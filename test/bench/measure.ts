// A suite is a file in suites/ whose default export takes a Lab and calls `compare` or `report`.
import { compile } from "../../src/setup/build.ts";
import type { Lab, Place } from "../support/lab.ts";

type Side = (round: number) => unknown;
type Comparison = {
  name: string;
  subject: Side;
  baseline: Side;
  /** The highest ratio that meets the target. A floor, which shows the least that the work can cost, has none. */
  target: number | "floor" | "none";
  rounds?: number;
  /** Runs before each round, untimed. */
  before?: Side;
  /** Runs before each side, untimed. */
  rest?: () => unknown;
};

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** Times both sides in alternating order, after one warm-up round, and prints their medians and ratio. */
export async function compare({ name, subject, baseline, target, rounds = 21, before, rest }: Comparison) {
  const sides = [subject, baseline].map((work) => ({ work, times: [] as number[] }));
  for (let round = 0; round <= rounds; round++) {
    await before?.(round);
    for (const { work, times } of round % 2 ? sides : sides.toReversed()) {
      await rest?.();
      const start = performance.now();
      await work(round);
      if (round > 0) times.push(performance.now() - start);
    }
  }
  const [ours, theirs] = sides.map(({ times }) => median(times)) as [number, number];
  const ratio = ours / theirs;
  const cells = [name, `${ours.toFixed(1)} ms`, `${theirs.toFixed(1)} ms`, `${ratio.toFixed(2)}x`];
  const verdict =
    typeof target === "string"
      ? ["", target === "floor" ? target : ""]
      : [`${target}x`, ratio <= target ? "met" : "missed"];
  console.log(`| ${[...cells, ...verdict].join(" | ")} |`);
}

/** Prints a figure whose target is an absolute limit. */
export function report(name: string, value: number, limit: number, unit: string) {
  console.log(
    `| ${name} | ${value.toFixed(1)} ${unit} | | | ${limit} ${unit} | ${value <= limit ? "met" : "missed"} |`,
  );
}

/** Runs a program that must succeed, with the least overhead. */
export function exec(place: Place, argv: string[], input?: string) {
  const stdin = input === undefined ? "ignore" : Buffer.from(input);
  const child = Bun.spawnSync(argv, { cwd: place.path, env: place.lab.env, stdin });
  if (child.exitCode !== 0) throw new Error(`${argv.join(" ")} exited ${child.exitCode}\n${child.stderr}`);
  return child;
}

/** An empty program, compiled as the binaries are. */
export async function emptyProgram(lab: Lab) {
  await compile(lab.write("empty.ts", ""), lab.file("empty"), { aot: true });
  return lab.file("empty");
}

/** A packed repository of source-sized files, twenty to a folder. */
export async function largeRepo(lab: Lab, name: string, count: number) {
  const files: Record<string, string> = {};
  for (let n = 0; n < count; n++) {
    const lines = Array.from(
      { length: 60 },
      (_, line) => `export const value${line} = ${Bun.hash(`${n}:${line}`)}n;\n`,
    );
    files[`src/part${Math.floor(n / 400)}/module${Math.floor(n / 20)}/file${n}.ts`] = lines.join("");
  }
  await lab.git("config", "--global", "gc.auto", "0");
  const repo = await lab.repo(name, files);
  await repo.git("gc", "-q");
  return repo;
}

/** Through a small process, since a child's peak starts at that of the process that forked it, and this one is large. */
export function peakMegabytes(place: Place, argv: string[]) {
  const script = "const { resourceUsage } = Bun.spawnSync(process.argv.slice(1)); console.log(resourceUsage.maxRSS)";
  return Number(exec(place, [process.execPath, "-e", script, ...argv]).stdout) / 1e6;
}
