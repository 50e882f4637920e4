// Works out, by git's own rules, which refs of which remote a `git push` would update.
import { isKnown, UNKNOWN } from "../../shell-syntax/command.ts";
import { hasOption, optionValues, type SplitArguments, splitArguments } from "../../shell-syntax/options.ts";
import type { PushSource } from "./checkouts.ts";
import { remoteNames } from "./remotes.ts";

export type RefUpdate = {
  /** The full name on the remote. With `*` it stands for many; it may hold `UNKNOWN`. */
  ref: string;
  /** `commit` is any source that is neither HEAD, a branch nor a tag. */
  source: "branch" | "tag" | "commit" | "deletion";
  forced: boolean;
};

export type PushPlan = {
  /** A remote's name or an address; it may hold `UNKNOWN`. */
  remote: string;
  /** Empty when git would refuse, or only pretend. */
  updates: RefUpdate[];
  leased: boolean;
  followsTags: boolean;
  /** Options that this plan does not account for. */
  otherOptions: string[];
};

const VALUED = ["-o", "--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules"];
const UNDERSTOOD = [
  "-u --set-upstream -q --quiet -v --verbose -4 --ipv4 -6 --ipv6 --progress --no-progress --porcelain --atomic",
  "--verify --repo -f --force --no-force --force-with-lease --force-if-includes -d --delete --all --branches",
  "--mirror --tags --follow-tags --no-follow-tags -n --dry-run --no-dry-run",
].flatMap((line) => line.split(" "));
const ALL_BRANCHES = "refs/heads/*:refs/heads/*";
const ALL_TAGS = "refs/tags/*:refs/tags/*";

export function planPush(args: string[], checkout: PushSource): PushPlan {
  const split = splitArguments(args, VALUED);
  const remote = split.operands[0] ?? optionValues(split, "--repo").at(-1) ?? defaultRemote(checkout);
  const pretends = switchValue(split, "--dry-run", "-n") || hasOption(split, "-h", "--help");
  const forced = switchValue(split, "--force", "-f") ?? false;
  const updates = pretends ? [] : refspecs(split, remote, checkout).flatMap((spec) => refUpdate(spec, checkout) ?? []);
  return {
    remote,
    updates: updates.map((update) => ({ ...update, forced: update.forced || forced })),
    leased: hasOption(split, "--force-with-lease"),
    followsTags: switchValue(split, "--follow-tags") ?? checkout.config.isOn("push.followTags"),
    otherOptions: split.options.map(({ name }) => name).filter((name) => !UNDERSTOOD.includes(name)),
  };
}

/** The last of `--name` and `--no-name` counts. */
function switchValue({ options }: SplitArguments, long: string, short?: string): boolean | undefined {
  const negated = long.replace("--", "--no-");
  const last = options.findLast(({ name }) => name === long || name === short || name === negated);
  return last && last.name !== negated;
}

function defaultRemote({ config, head }: PushSource): string {
  const names = remoteNames(config);
  return (
    config.get(`branch.${head}.pushRemote`) ??
    config.get("remote.pushDefault") ??
    config.get(`branch.${head}.remote`) ??
    (names.length === 1 ? names[0] : undefined) ??
    "origin"
  );
}

function refspecs(split: SplitArguments, remote: string, checkout: PushSource): string[] {
  if (hasOption(split, "--mirror") || checkout.config.isOn(`remote.${remote}.mirror`)) return ["+refs/*:refs/*"];
  const deletes = hasOption(split, "-d", "--delete");
  const named = split.operands.slice(1).flatMap((word, index, words) => {
    if (word === "tag" && index + 1 < words.length) return [];
    const spec = words[index - 1] === "tag" ? `refs/tags/${word}` : word;
    return deletes ? `:${spec}` : withDestination(spec, remote, checkout);
  });
  if (hasOption(split, "--all", "--branches")) named.push(ALL_BRANCHES);
  if (hasOption(split, "--tags")) named.push(ALL_TAGS);
  if (named.length > 0) return named;
  const configured = checkout.config.all(`remote.${remote}.push`);
  return configured.length > 0 ? configured : defaultRefspecs(remote, checkout);
}

/** A bare branch name goes where `remote.<name>.push` sends it, or under `push.default=upstream` to its upstream. */
function withDestination(spec: string, remote: string, checkout: PushSource): string {
  const ref = localRef(spec, checkout);
  if (!ref) return spec;
  for (const rule of checkout.config.all(`remote.${remote}.push`)) {
    const [, force, from = "", to] = /^(\+?)([^:]*):(.+)$/.exec(rule) ?? [];
    const [start = "", end] = from.split("*");
    const matches = end === undefined ? ref === from : ref.startsWith(start) && ref.endsWith(end);
    if (to && matches)
      return `${force}${ref}:${to.replace("*", () => ref.slice(start.length, ref.length - (end ?? "").length))}`;
  }
  const upstream = checkout.config.get(`branch.${ref.replace("refs/heads/", "")}.merge`);
  return upstream && pushMode(checkout) === "upstream" ? `${ref}:${upstream}` : spec;
}

function defaultRefspecs(remote: string, checkout: PushSource): string[] {
  const { config, head } = checkout;
  const mode = pushMode(checkout);
  if (!isKnown(mode)) return [UNKNOWN];
  if (mode === "matching") return [ALL_BRANCHES];
  if (mode === "nothing" || head === null) return [];
  const isUpstreamRemote = remote === (config.get(`branch.${head}.remote`) ?? "origin");
  const upstream = isUpstreamRemote ? config.get(`branch.${head}.merge`) : undefined;
  if (mode === "current" || upstream === undefined) return ["HEAD"];
  if (mode === "upstream") return [`HEAD:${upstream}`];
  return upstream === `refs/heads/${head}` || !isKnown(upstream) ? ["HEAD"] : [];
}

function pushMode({ config }: PushSource): string {
  return config.get("push.default")?.replace("tracking", "upstream") ?? "simple";
}

function refUpdate(refspec: string, checkout: PushSource): RefUpdate | null {
  const forced = refspec.startsWith("+");
  const spec = refspec.slice(forced ? 1 : 0);
  if (spec.startsWith("^")) return null;
  if (spec === ":") return { ref: "refs/heads/*", source: "branch", forced };
  const colon = spec.lastIndexOf(":");
  const from = colon < 0 ? spec : spec.slice(0, colon);
  const isHead = from === "HEAD" || from === "@";
  if (colon < 0 && isHead && checkout.head === null) return null;
  const source = isHead ? "branch" : sourceKind(from, checkout);
  const to = colon >= 0 ? spec.slice(colon + 1) : isHead ? `refs/heads/${checkout.head}` : from;
  return { ref: remoteRef(to, source, checkout), source, forced };
}

/** A name that is not there yet is for an earlier command to make; one shaped like a version is taken for a tag. */
function sourceKind(name: string, checkout: PushSource): RefUpdate["source"] {
  if (name === "") return "deletion";
  const ref = localRef(name, checkout) ?? (name.startsWith("refs/") ? name : null);
  if (ref) return ref.startsWith("refs/heads/") ? "branch" : ref.startsWith("refs/tags/") ? "tag" : "commit";
  if (/^v?\d+\.\d/.test(name)) return "tag";
  return /[~^]|@\{|^[0-9a-f]{7,}$|_HEAD$/.test(name) ? "commit" : "branch";
}

function localRef(name: string, { refs }: PushSource): string | undefined {
  return ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"]
    .map((at) => at + name)
    .find((ref) => refs.has(ref));
}

function remoteRef(name: string, source: RefUpdate["source"], { refs }: PushSource): string {
  if (name.startsWith("refs/")) return name;
  if (/^(heads|tags)\//.test(name)) return `refs/${name}`;
  const isBranch = refs.has(`refs/heads/${name}`) || (source !== "tag" && !refs.has(`refs/tags/${name}`));
  return `refs/${isBranch ? "heads" : "tags"}/${name}`;
}
