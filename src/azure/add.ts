import { refused, WtError } from "../platform/errors.ts";
import { withTilde } from "../platform/paths.ts";
import { namedHosts } from "../platform/ssh-hosts.ts";
import { chooseInstance, findComputes } from "./arm/instances.ts";
import type { Search, Workspace } from "./arm/workspaces.ts";
import { checkedEndpoint, type EndpointChoice } from "./endpoint.ts";
import { checkInstanceName, hasBlock, renderBlock, withBlock } from "./ssh/block.ts";
import { asConfigText, editConfig, readConfig } from "./ssh/config-file.ts";
import { findIdentity, givenIdentity, identityForConfig } from "./ssh/identity.ts";
import { type Login, type LoginTarget, resolveHost, tryLogin } from "./ssh/login.ts";

export type AddRequest = { name: string; config: string; search: Search; route: EndpointChoice; identity?: string };
export type AddedHost = LoginTarget &
  Workspace & { change: "wrote" | "updated" | "unchanged"; backup: string | null; login: Login | null };
/** The block stays when the login fails. `skipped` explains each workspace that could not be searched. */
export type AddOutcome = { host: AddedHost; skipped: WtError[]; loginFailure: WtError | null };

/** Writes or refreshes an instance's block, then logs in through it. */
export async function addHost({ name, config, search, route, identity }: AddRequest): Promise<AddOutcome> {
  checkInstanceName(name);
  await checkConfig(config, name);
  const givenKey = identity === undefined ? null : givenIdentity(identity);

  const survey = await findComputes(name, search);
  const instance = chooseInstance(name, survey);
  const endpoint = checkedEndpoint(instance, route);
  const key = givenKey ?? findIdentity(instance);

  const block = renderBlock(name, instance.place, endpoint, identityForConfig(key)).map(asConfigText);
  const { before, changed, backup } = await editConfig(config, (text) => withBlock(text, name, block));
  const change = changed ? (hasBlock(before, name) ? "updated" : "wrote") : "unchanged";

  const target = { name, ...instance.place, state: instance.state, ...endpoint, identity_file: key, config };
  const attempt = await tryLogin(target);
  const [login, loginFailure] = attempt instanceof WtError ? [null, attempt] : [attempt, null];
  return { host: { ...target, change, backup, login }, skipped: survey.failures, loginFailure };
}

/** Everything that can be refused without waiting for Azure. */
async function checkConfig(config: string, name: string): Promise<void> {
  const text = readConfig(config);
  if (text === null) return;
  await resolveHost(config, name);
  if (hasBlock(text, name)) return;
  const taken = namedHosts(config).find((host) => host.name === name);
  if (!taken) return;
  throw refused(
    "host-exists",
    `${withTilde(taken.file)} already names ${name}, on line ${taken.line}.`,
    "A new block would override that entry. Rename or delete it, then run this again.",
  );
}
