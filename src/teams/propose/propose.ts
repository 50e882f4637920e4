// A first draft of a topology, from a repository's files and history. It writes nothing.
import { posix } from "node:path";
import type * as v from "valibot";
import { git, splitNul } from "../../git/git.ts";
import { defaultBranch, readRefs } from "../../git/refs.ts";
import { mainCheckout, type Repo } from "../../git/repo.ts";
import { failed } from "../../platform/errors.ts";
import { listSome } from "../../platform/text.ts";
import { nameFrom } from "../../tasks/name.ts";
import { taskSettings } from "../../tasks/settings.ts";
import { DEFAULT_MAIL_FOLDER } from "../team.ts";
import type { TopologyFields } from "../topology/schema.ts";
import { type Area, commitsTouching, FEWEST_SHARED_COMMITS, findAreas, isBelow, joinAreas } from "./areas.ts";
import { checksIn } from "./checks.ts";

const HISTORY = 500;
/** A sweeping commit, such as an import or a reformat, says nothing about what belongs together. */
const SWEEPING = 40;

const ROLES: [names: RegExp, role: string][] = [
  [/^(frontend|web|www|ui|client|site|components|pages)$/i, "Frontend"],
  [/^(backend|api|server|services?)$/i, "Backend"],
  [/^(docs?|documentation)$/i, "Documentation"],
  [/^(tests?|spec|e2e)$/i, "Tests"],
  [/^(infra|deploy|ops|terraform|k8s|scripts)$/i, "Infrastructure"],
];

export async function proposeTopology(repo: Repo, mostMembers: number): Promise<v.InferInput<typeof TopologyFields>> {
  const checkout = mainCheckout(repo);
  const base = defaultBranch(repo, await readRefs(repo));
  if (base === null) throw failed("no-commit", `${repo.root} has no commit yet.`, "Commit first.");
  const [files, commits] = await Promise.all([
    git(checkout, ["ls-tree", "-r", "-z", "--name-only", "HEAD"]).then(splitNul),
    readHistory(checkout),
  ]);
  const found = joinAreas(findAreas(files), commits, mostMembers);
  const areas = found.length > 0 ? found : [{ folders: ["."], files: files.length }];
  const names = nameAreas(areas);
  const tracked = new Set(files);
  // A member's own checks replace the repo's at the gate, so the repo's are repeated.
  const required = taskSettings(repo).verify;
  const general = required.length > 0 ? [] : checksIn(checkout, tracked, ".");

  const agents = areas.map((area, index) => {
    const name = names[index] ?? "";
    const paths = area.folders.map((folder) => `${folder}/`);
    const own = area.folders.flatMap((folder) => checksIn(checkout, tracked, folder));
    const verification = [...new Set([...required, ...(own.length > 0 ? own : general)])];
    return {
      name,
      branch: `feat/${name}`,
      role: roleOf(area, repo),
      responsibilities: [`The work in ${listSome(paths, 6)}`],
      allowed_paths: paths,
      forbidden_paths: areas.flatMap((other) => (other === area ? [] : other.folders.map((folder) => `${folder}/`))),
      verification,
      risks: [
        ...couplings(area, areas, names, commits),
        ...(verification.length > 0 ? [] : ["No test command was found, so nothing checks its work."]),
      ],
    };
  });
  return { base_branch: base, signal_root: DEFAULT_MAIL_FOLDER, agents, risks: teamRisks(areas, files, commits) };
}

async function readHistory(checkout: string): Promise<string[][]> {
  const flags = ["--no-merges", "--no-renames", "--no-show-signature", "--name-only", "-z", "--format=%x01"];
  const log = await git(checkout, ["log", `--max-count=${HISTORY}`, ...flags, "HEAD", "--"]);
  return log
    .split("\x01")
    .map((commit) => splitNul(commit.replace(/^\0\n/, "")))
    .filter((files) => files.length > 0 && files.length <= SWEEPING);
}

function roleOf({ folders: [folder = "."] }: Area, repo: Repo): string {
  const subject = folder === "." ? repo.slug : posix.basename(folder);
  const role = ROLES.find(([names]) => names.test(subject))?.[1];
  return role ? `${role} agent` : `Agent for ${subject}`;
}

function nameAreas(areas: Area[]): string[] {
  const names: string[] = [];
  for (const [
    index,
    {
      folders: [folder = ""],
    },
  ] of areas.entries()) {
    const candidates = [nameFrom(posix.basename(folder)), nameFrom(folder), String(index + 1)]
      .filter(Boolean)
      .map((word) => `agent-${word}`);
    names.push(candidates.find((name) => !names.includes(name)) ?? `agent-area-${index + 1}`);
  }
  return names;
}

function couplings(area: Area, areas: Area[], names: string[], commits: string[][]): string[] {
  const own = commitsTouching(area, commits);
  return areas.flatMap((other, index) => {
    const both = other === area ? 0 : own.intersection(commitsTouching(other, commits)).size;
    const often = both >= FEWEST_SHARED_COMMITS && both >= own.size / 5;
    return often
      ? `${both} of its last ${own.size} commits also changed the files of ${names[index]}: expect to need its help.`
      : [];
  });
}

function teamRisks(areas: Area[], files: string[], commits: string[][]): string[] {
  if (areas.length === 1) return ["The repository has no parts to share out. One task may serve better than a team."];
  const changes = Map.groupBy(commits.flat(), (file) => file);
  const unowned = files
    .filter((file) => !areas.some(({ folders }) => folders.some((folder) => isBelow(file, folder))))
    .sort((a, b) => (changes.get(b)?.length ?? 0) - (changes.get(a)?.length ?? 0));
  const places = [...new Set(unowned.map((file) => (file.includes("/") ? `${posix.dirname(file)}/*` : file)))];
  return places.length > 0
    ? [`No member may write ${listSome(places, 6)}. Changes there go through the coordinator.`]
    : [];
}
