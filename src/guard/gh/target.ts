// Which repository gh is pointed at. One on another host is named `host/owner/name`, so that it equals no remote.
import { isKnown, type ShellCommand, UNKNOWN, variableOf } from "../../shell-syntax/command.ts";
import { gitHubRemotes, parseAddress, repositoryAt, repositoryName } from "../git/remotes.ts";
import type { Finding } from "../rules.ts";
import type { Surroundings } from "../surroundings.ts";
import { unknownTarget } from "./effects.ts";

export const GITHUB = "github.com";
/** With no default set, gh prefers these remotes, the last one most. */
const PREFERRED_REMOTES = ["origin", "github", "upstream"];

export function hostOf(command: ShellCommand): string {
  return (variableOf(command, "GH_HOST") ?? GITHUB).toLowerCase();
}

/** `named` is what the command itself says: a `--repo` value or a URL. The result may be `UNKNOWN`. */
export async function targetRepository(
  command: ShellCommand,
  named: string | undefined,
  surroundings: Surroundings,
): Promise<string> {
  const host = hostOf(command);
  const explicit = named || variableOf(command, "GH_REPO");
  if (explicit) return namedRepository(explicit, host);
  const { config } = await surroundings.checkouts.now(command);
  const rank = (name: string): number => PREFERRED_REMOTES.indexOf(name);
  const remotes = (await gitHubRemotes(config)).sort((first, second) => rank(second.name) - rank(first.name));
  const [chosen, resolved] = config.subsections("remote", "gh-resolved").at(-1) ?? [];
  if (resolved && resolved !== "base") return namedRepository(resolved, host);
  const remote = remotes.find(({ name }) => name === chosen) ?? remotes[0];
  return remote ? onHost(host, remote.repository) : UNKNOWN;
}

export function onHost(host: string, repository: string): string {
  return host === GITHUB ? repository : `${host}/${repository}`;
}

export async function checkTarget(repository: string, surroundings: Surroundings): Promise<Finding[]> {
  if (isKnown(repository)) return surroundings.checkOwn(repository);
  return [unknownTarget("repository", "gh pr comment 12 --repo <owner>/<name>, from a clone of that repository")];
}

async function namedRepository(name: string, host: string): Promise<string> {
  const address = parseAddress(name);
  if (address) return (await repositoryAt(name)) ?? `${address.host}/${repositoryName(address.path)}`;
  const parts = name.toLowerCase().split("/");
  return onHost(parts.length > 2 ? (parts.shift() ?? host) : host, repositoryName(parts.join("/")));
}
