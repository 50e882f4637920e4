// What a repository would most likely want installed, checked and copied. Pure: the files come in as facts.

import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { parseJsonc } from "../../platform/jsonc.ts";
import { shellQuote } from "../../platform/shell-quote.ts";
import { MANAGERS, type Manager } from "../dependencies/managers.ts";

/** `read` gives a tracked file's text. `ignored` are the ignored files of the main checkout. */
export type ProjectFacts = { tracked: string[]; ignored: string[]; read: (path: string) => string };
export type Proposal = { dependencies: { install: string; lock: string }[]; verify: string[]; include: string[] };

type Project = { folder: string; manager: Manager; lock: string };

const DEEPEST = 3;
const NOT_A_PROJECT =
  /(^|\/)(\.[^/]+|node_modules|vendor|third[_-]party|tests?|__tests__|testdata|(__)?fixtures?(__)?|examples?|samples?|templates?|bench(marks?)?)\//i;
const LOCAL_SETTINGS = /^(\.env(\..+)?|\.envrc|\.dev\.vars|\.npmrc|go\.work(\.sum)?)$/;
const SCRIPTS = ["lint", "typecheck", "type-check", "check-types", "test"];
/** npm's placeholder, and scripts that never end or that edit the files. */
const NO_CHECK = /no test specified|--(watch(All)?|fix|write)(?![\w=-])/;

const Names = v.fallback(v.record(v.string(), v.unknown()), {});
const Manifest = v.looseObject({ scripts: Names, packageManager: v.fallback(v.string(), "") });
const NEEDS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "workspaces"];

export function propose(facts: ProjectFacts): Proposal {
  const projects = findProjects(facts);
  const inFolder = (folder: string, line: string): string =>
    folder === "." ? line : `cd ${shellQuote(`./${folder}`)} && ${line}`;
  return {
    dependencies: projects.flatMap((project) => {
      const install = installOf(project, facts);
      return install ? { install, lock: project.lock } : [];
    }),
    verify: projects.flatMap((project) => checksOf(project, facts).map((line) => inFolder(project.folder, line))),
    include: facts.ignored.filter((path) => LOCAL_SETTINGS.test(basename(path)) && !/[\r\n]/.test(path)),
  };
}

/** One for each language and folder. What lies inside a project of its language is part of that one. */
function findProjects(facts: ProjectFacts): Project[] {
  const tracked = new Set(facts.tracked);
  const locks = new Set(MANAGERS.flatMap((manager) => manager.locks));
  const depthOf = (path: string): number => path.split("/").length;
  const found = facts.tracked.filter(
    (path) => locks.has(basename(path)) && depthOf(path) <= DEEPEST && !NOT_A_PROJECT.test(path),
  );
  const projects: Project[] = [];
  for (const folder of new Set(found.sort((a, b) => depthOf(a) - depthOf(b)).map(dirname))) {
    const candidates = MANAGERS.flatMap((manager) => {
      const lock = manager.locks.map((name) => join(folder, name)).find((path) => tracked.has(path));
      return lock ? { folder, manager, lock } : [];
    });
    const named = manifestOf(folder, facts).packageManager.split("@")[0];
    const isNamed = ({ manager, lock }: Project): number =>
      Number(manager.name === named && !lock.endsWith("package.json"));
    for (const candidate of candidates.sort((a, b) => isNamed(b) - isNamed(a))) {
      const covers = (other: Project): boolean =>
        languageOf(other.manager) === languageOf(candidate.manager) &&
        (other.folder === "." || `${folder}/`.startsWith(`${other.folder}/`)) &&
        // A package.json with no lock file and no workspaces, kept for a few tools, does not install what is below it.
        (other.folder === folder ||
          !other.lock.endsWith("package.json") ||
          "workspaces" in manifestOf(other.folder, facts));
      if (!projects.some(covers)) projects.push(candidate);
    }
  }
  return projects;
}

function languageOf({ runtime, name }: Manager): string {
  return runtime ?? name;
}

function installOf({ folder, manager, lock }: Project, facts: ProjectFacts): string | null {
  if (manager.name === "yarn" && /^__metadata:/m.test(facts.read(lock))) return "yarn install --immutable";
  const needsNothing = basename(lock) === "package.json" && !NEEDS.some((key) => key in manifestOf(folder, facts));
  return needsNothing ? null : manager.install;
}

function checksOf({ folder, manager: { name }, lock }: Project, facts: ProjectFacts): string[] {
  if (name === "cargo") return ["cargo test --locked"];
  if (name === "go") return ["go vet ./...", "go test ./..."];
  if (name === "uv") {
    const has = (tool: string): boolean => new RegExp(`^name = "${tool}"`, "m").test(facts.read(lock));
    return [...(has("ruff") ? ["uv run ruff check"] : []), ...(has("pytest") ? ["uv run pytest"] : [])];
  }
  const { scripts } = manifestOf(folder, facts);
  const usable = SCRIPTS.filter((script) => {
    const line = scripts[script];
    return typeof line === "string" && line.trim() !== "" && !NO_CHECK.test(line);
  });
  // `bun test` is Bun's own runner, and not the script.
  const checks = usable.map((script) =>
    script === "test" && name !== "bun" ? `${name} test` : `${name} run ${script}`,
  );
  const isTest = (path: string): boolean =>
    (folder === "." || path.startsWith(`${folder}/`)) && /[._](test|spec)\.[jt]sx?$/.test(path);
  return name === "bun" && !("test" in scripts) && facts.tracked.some(isTest) ? [...checks, "bun test"] : checks;
}

function manifestOf(folder: string, { tracked, read }: ProjectFacts): v.InferOutput<typeof Manifest> {
  const path = join(folder, "package.json");
  const parsed = v.safeParse(Manifest, tracked.includes(path) ? parseJsonc(read(path), path) : {});
  return parsed.success ? parsed.output : { scripts: {}, packageManager: "" };
}
