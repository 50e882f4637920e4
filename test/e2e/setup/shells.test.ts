// `wt shell-init` and the dotfiles, in the real shells, tmux and git.
import { expect, test } from "bun:test";
import { shellLine } from "../../../src/platform/shell-quote.ts";
import { shellAgent } from "../../support/jobs.ts";
import { Lab, requireProgram, until } from "../../support/lab.ts";
import { liveIn, newMachine, slimRelease } from "./fixtures.ts";

const START_UP = {
  bash: [".bashrc", `set -u; PS1='ready> '; eval "$(wt shell-init bash)"`],
  zsh: [".zshrc", `PS1='ready> '; eval "$(wt shell-init zsh)"`],
  fish: [
    ".config/fish/config.fish",
    "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo 'ready> '; end; wt shell-init fish | source",
  ],
};

/** Starts a shell in tmux, and returns a way to type at it and wait for the answer. */
async function terminal(lab, folder, shell, prompt) {
  await lab.tmux(
    "new-session",
    "-d",
    "-s",
    "t",
    "-x",
    "200",
    "-c",
    folder.path,
    `exec ${shellLine([requireProgram(shell)])}`,
  );
  const shows = (text) => lab.shows("t", text, 30_000);
  await shows(prompt);
  return async (keys, answer) => {
    await lab.tmux("send-keys", "-t", "t", "-l", keys);
    await shows(answer);
  };
}

test.each(Object.keys(START_UP))("%s completes names as text, and wt cd changes its folder", async (shell) => {
  await using lab = new Lab();
  lab.env.WT_REPOS_DIR = lab.file("code");
  const repo = await lab.repo("code/shop");
  const odd = await lab.repo("code/it's $(touch ran) a:b");
  const task = await repo.task("fix-login", "-a", "none");
  await odd.task("other-task");
  await shellAgent(repo, "reviewer", "true");
  lab.home.write(".ssh/config", "Host gpu-box *.corp\n  HostName 127.0.0.1\n");
  lab.home.write(...START_UP[shell]);
  // Spares fish its first-run reading of every manual page.
  lab.home.write(".local/share/fish/generated_completions/none", "");
  const type = await terminal(lab, repo, shell, "ready>");

  for (const [typed, completed] of [
    ["wt resto", "wt restore"],
    ["wt team prop", "wt team propose"],
    ["wt rm --keep", "wt rm --keep-branch"],
    ["wt rm --force fi", "wt rm --force fix-login"],
    ["wt list --repo=sh", "wt list --repo=shop"],
    ["wt agent show rev", "wt agent show reviewer"],
    ["wt -H gp", "wt -H gpu-box"],
    ["wt -H gpu-box fet", "wt -H gpu-box fetch"],
    ["wt install --without tm", "wt install --without tmux-conf"],
    ["wt team init --topology READ", "wt team init --topology README.md"],
    ["wt new -p '$(touch ran)' --no-w", "' --no-workspace"],
  ]) {
    await type(`\x15${typed}\t`, completed);
  }
  const here = (label) => `; echo ${label}=(pwd)=\n`.replace("(", shell === "fish" ? "(" : "$(");
  await type("\x15wt cd -r it\t", "ran");
  await type("oth\t", "other-task");
  await type(here("A"), `A=${odd.file(".worktrees/other-task")}=`);
  await type(`wt cd -r shop fix-login${here("B")}`, `B=${task.path}=`);
  await type(`wt cd nothing${here("C")}`, `C=${task.path}=`);
  await type(`wt cd${here("D")}`, `D=${repo.path}=`);
  expect(await lab.ok(["find", lab.path, "-name", "ran"])).toBe("");
});

test("the linked dotfiles load in tmux, zsh and git, below the user's own settings", async () => {
  await using lab = newMachine();
  lab.env.PATH += ":/usr/bin:/bin";
  liveIn(lab);
  await lab.ok([slimRelease(lab).file("bin/wt"), "install", "--opinionated-config"]);
  lab.home.write(".tmux.conf.local", "set -g history-limit 777\n");
  lab.home.write(".zshrc.local", "alias mine='echo local-$((6 * 7))'\n");
  const repo = await lab.repo();
  await repo.task("fix-login", "-a", "none");
  await repo.git("switch", "-qc", "$(touch${IFS}ran)%n");

  const config = (key) => repo.git("config", key);
  expect([await config("rerere.enabled"), await config("pull.ff")]).toEqual(["true", "true"]);

  // The .zshrc itself must put wt on PATH.
  lab.env.PATH = `${lab.bin.path}:/usr/bin:/bin`;
  const type = await terminal(lab, repo, "zsh", "$(touch${IFS}ran)%n");
  expect((await lab.screen("t")).trim().split("\n")).toHaveLength(1);
  await type("mine # a comment!\n", "local-42");
  await type("wt cd fi\t\n", "fix-login wt/fix-login");
  expect(repo.exists("ran")).toBe(false);

  expect(await lab.run(["tmux", "source-file", lab.home.file(".tmux.conf")])).toEqual({
    code: 0,
    stdout: "",
    stderr: "",
  });
  expect(await lab.tmux("display", "-p", "#{history-limit} #{focus-events} #{mouse}")).toBe("777 1 1");
  await lab.tmux("new-session", "-d", "-s", "outer", "-x", "160", "-y", "40", "TMUX= exec tmux attach -t t");
  await until("a client", () => lab.tmux("list-clients"));
  for (const [key, shown] of [
    ["W", /│.*fix-login/],
    ["T", /│.*What\?/],
  ]) {
    await lab.tmux("send-keys", "-t", "outer", "C-b", key);
    await until(
      () => lab.screen("outer"),
      async () => shown.test(await lab.screen("outer")),
      30_000,
    );
    await lab.tmux("display-popup", "-C", "-t", "t");
    await until("the popup to close", async () => !(await lab.screen("outer")).includes("│"));
  }
});
