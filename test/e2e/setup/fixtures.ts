import { cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { TOOLS } from "../../../src/setup/layout.ts";
import { thisPlatform } from "../../../src/setup/platforms.ts";
import { finishRelease, pack } from "../../../src/setup/release/release.ts";
import { CHECKOUT, DIST, Lab, type Place } from "../../support/lab.ts";
import { picture, withoutToolchain } from "../../support/release.ts";

export const DATA = ".local/share/coppice";

/** A machine with an empty HOME, and no Coppice, Node or Bun. */
export function newMachine() {
  const lab = new Lab();
  withoutToolchain(lab);
  lab.env.GIT_CONFIG_SYSTEM = lab.write("gitconfig", lab.home.read(".gitconfig"));
  delete lab.env.GIT_CONFIG_NOSYSTEM;
  rmSync(lab.home.file(".gitconfig"));
  return lab;
}

/** An unpacked release that is quick to copy: the real wt, and a line of text for each tool that the test never runs. */
export function slimRelease(place: Place, build = "1") {
  const root = place.at("coppice");
  for (const tool of TOOLS) if (tool !== "wt") root.write(`bin/${tool}`, `${tool} ${build}\n`, 0o755);
  cpSync(join(DIST, "wt"), root.file("bin/wt"));
  cpSync(join(CHECKOUT, "home"), root.file("home"), { recursive: true });
  return root;
}

/** Archives `from`/coppice into a release folder. */
export async function publish(from: Place, to: Place) {
  mkdirSync(to.path, { recursive: true });
  const { path } = await pack(from.path, thisPlatform(), to.path, false);
  finishRelease(to.path);
  return path;
}

/** A file of the user's at each path that an install may touch, saved as people and their tools save them. */
export function liveIn({ home }: Lab) {
  symlinkSync(home.write("dotfiles/zshrc", "alias ll='ls -l'\n"), home.file(".zshrc"));
  home.write(".tmux.conf", "set -g prefix C-a", 0o600);
  home.write(".gitconfig", Buffer.from("# caf\xE9\r\n[pull]\r\n\tff = true\r\n[alias]\r\n\tst = status", "latin1"));
  home.write(".claude/CLAUDE.md", "Be brief.\n");
  home.write(".codex/AGENTS.md", "Be thorough.\n");
  const settings = {
    statusLine: { type: "command", command: "my-line" },
    hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] },
  };
  symlinkSync(home.write("dotfiles/claude.json", JSON.stringify(settings), 0o640), home.file(".claude/settings.json"));
  home.write(
    ".config/cmux/cmux.json",
    '\uFEFF{\r\n\t// mine\r\n\t"actions": { "top": { "shortcut": "Ctrl+Cmd+Alt+T" }, },\r\n}',
  );
  home.write(".local/bin/agent-notify", "#!/bin/sh\necho the script I had before\n", 0o755);
}

/** A HOME but for the user's task data. */
export function apartFromState({ home }: Lab) {
  return Object.fromEntries(Object.entries(picture(home)).filter(([path]) => !path.startsWith(".local/state")));
}
