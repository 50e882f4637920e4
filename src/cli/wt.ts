import { upgradeMade } from "../platform/store/store.ts";
import { command } from "./kit/command.ts";
import { dispatch } from "./kit/dispatch.ts";
import { main } from "./kit/main.ts";
import { MENUS } from "./menu.ts";

const KNOWN_ELSEWHERE = {
  new: ["add", "create"],
  list: ["ls"],
  attach: ["switch"],
  land: ["merge"],
  rm: ["remove", "delete"],
  "-H <host> fetch": ["fetch"],
};

export const wt = command({
  description: "Run many coding agents on one repository, and get their work merged without losing any",
  details: "Put -H <host> first to run a command on another machine: wt -H vm1 -h",
  examples: ['wt new fix-login -p "The login form drops the redirect"', "wt list", "wt new -h"],
  subCommands: Object.assign({}, ...Object.values(MENUS)),
  hints: new Map(
    Object.entries(KNOWN_ELSEWHERE).flatMap(([ours, words]) => words.map((word) => [word, `Did you mean ${ours}?`])),
  ),
  everyday: [
    ["Start", ["prepare", "new"]],
    ["Steer", ["list", "answer", "send", "attach", "undo"]],
    ["Finish", ["diff", "compare", "land", "rm"]],
    ["Elsewhere", ["ui", "move"]],
  ],
  sections: Object.entries(MENUS).map(([title, menu]) => [title, Object.keys(menu)]),
});

export function runWt(argv: string[]): Promise<void> {
  const [first = "", ...rest] = argv;
  return main(async () => {
    if (/^(-H|--host(=|$))/.test(first)) return (await import("./on-host/index.ts")).runOnHost(wt, argv);
    if (first === "--serve") return (await import("./on-host/serve.ts")).serve(wt, rest);
    try {
      if (argv.length === 0 && (await (await import("./glance.ts")).glance())) return 0;
      return await dispatch(wt, "wt", first === "--version" ? ["version"] : argv);
    } finally {
      const upgrade = upgradeMade();
      if (upgrade) (await import("./kit/upgrade.ts")).finishUpgrade(upgrade);
    }
  });
}
