import { type Command, command } from "../kit/command.ts";

type HostCommandLoader = () => Promise<{ default: (host: string) => Command }>;

const ON_HOST: Record<string, HostCommandLoader> = {
  install: () => import("./install.ts"),
  update: () => import("./update.ts"),
  doctor: () => import("./doctor.ts"),
  new: () => import("./new.ts"),
  attach: () => import("./attach.ts"),
  open: () => import("./open.ts"),
  fetch: () => import("./fetch.ts"),
  move: () => import("./move.ts"),
  rm: () => import("./rm.ts"),
  prune: () => import("./prune.ts"),
  driver: () => import("./driver.ts"),
};

export function isOnHostMenu(word: string): boolean {
  return Object.hasOwn(ON_HOST, word);
}

/** The commands that differ under `-H`, or exist only with it. */
export function hostMenu(host: string): Command {
  return command({
    description: "Run a command on another machine, over ssh",
    details: "Any other command runs there as it does here, in the repository that has the name of the one you are in.",
    examples: ["wt -H vm1 install", 'wt -H vm1 new fix-login -p "The login form drops the redirect"', "wt -H vm1 list"],
    subCommands: Object.fromEntries(
      Object.entries(ON_HOST).map(([name, load]) => [name, async () => ({ default: (await load()).default(host) })]),
    ),
  });
}
