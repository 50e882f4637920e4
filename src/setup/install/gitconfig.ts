// Git's settings are included, not linked: the user's file holds their identity, and `git config` writes to it.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeAtomic } from "../../platform/files.ts";
import { configDir, homeDir } from "../../platform/paths.ts";
import type { Plan } from "./plan.ts";
import type { Receipt } from "./receipt.ts";

const INCLUDE = "[include]\n\tpath = ~/.local/share/coppice/home/.gitconfig\n";
/** The header goes too, unless git has put another path under it. */
const INCLUDED = /(\[include\]\r?\n)?\tpath = ~\/\.local\/share\/coppice\/home\/\.gitconfig\r?\n(?=(\s*path\s*=)?)/;

/** At the top, so that the user's own settings win. The text is Latin-1, which keeps any bytes as they are. */
export function withInclude(text: string): string {
  return INCLUDED.test(text) ? text : text.replace(/^(\xEF\xBB\xBF)?/, `$1${INCLUDE}`);
}

export function withoutInclude(text: string): string {
  return text.replace(INCLUDED, (_match, header = "", otherPath) => (otherPath ? header : ""));
}

export function planGitconfig(plan: Plan, wanted: boolean): void {
  const recorded = plan.receipt.gitconfig;
  if (!wanted && !recorded) return;
  const { path, created } = recorded ?? globalConfig();
  const edit = wanted ? withInclude : withoutInclude;
  const read = (): string => (existsSync(path) ? readFileSync(path, "latin1") : "");
  const record = (receipt: Receipt): unknown =>
    Object.assign(receipt, { gitconfig: wanted ? { path, created } : null });
  const write = (text: string): void =>
    text === "" && created ? rmSync(path) : writeAtomic(path, Buffer.from(text, "latin1"));
  plan.steps.push(
    edit(read()) === read()
      ? { apply: () => record(plan.receipt) }
      : {
          change: { action: wanted ? "merge" : "restore", path },
          apply: () => plan.transact(path, record, () => write(edit(read()))),
        },
  );
}

/** Git reads the XDG file before ~/.gitconfig, so ours must come first in that one if it exists. */
function globalConfig(): { path: string; created: boolean } {
  const xdg = join(dirname(configDir()), "git/config");
  const path = existsSync(xdg) ? xdg : join(homeDir(), ".gitconfig");
  return { path, created: !existsSync(path) };
}
