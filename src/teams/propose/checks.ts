// The commands that a folder's own files say would test it.
import { join, posix } from "node:path";
import * as v from "valibot";
import { readTextIfExists } from "../../platform/files.ts";
import { readJsonc } from "../../platform/jsonc.ts";
import { shellQuote } from "../../platform/shell-quote.ts";

const Manifest = v.object({ scripts: v.record(v.string(), v.string()) });
const SCRIPTS = ["typecheck", "lint", "test"];
const RUNNERS = { "bun.lock": "bun", "bun.lockb": "bun", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn" };
const BY_MANIFEST = {
  "Cargo.toml": "cargo test",
  "go.mod": "go test ./...",
  "pyproject.toml": "python3 -m pytest",
  "pytest.ini": "python3 -m pytest",
  "pom.xml": "mvn test",
  gradlew: "./gradlew test",
};

/** As run from the top of the checkout. `folder` is "." for the top itself. */
export function checksIn(checkout: string, tracked: Set<string>, folder: string): string[] {
  const has = (name: string): boolean => tracked.has(posix.join(folder, name));
  const runner = Object.entries(RUNNERS).find(([lockfile]) => has(lockfile) || tracked.has(lockfile))?.[1] ?? "npm";
  const scripts = has("package.json") ? scriptsOf(join(checkout, folder, "package.json")) : [];
  const commands = [
    ...scripts.map((name) => (name === "test" && runner !== "bun" ? `${runner} test` : `${runner} run ${name}`)),
    ...new Set(Object.entries(BY_MANIFEST).flatMap(([name, line]) => (has(name) ? line : []))),
  ];
  const makes =
    commands.length === 0 &&
    has("Makefile") &&
    /^test\s*:/m.test(readTextIfExists(join(checkout, folder, "Makefile")) ?? "");
  const place = shellQuote(folder.replace(/^-/, "./-"));
  return (makes ? ["make test"] : commands).map((line) => (folder === "." ? line : `cd ${place} && ${line}`));
}

function scriptsOf(path: string): string[] {
  const manifest = v.safeParse(Manifest, readJsonc(path));
  const scripts = manifest.success ? manifest.output.scripts : {};
  // What `npm init` writes always fails.
  return SCRIPTS.filter((name) => scripts[name] && !scripts[name].includes("no test specified"));
}
