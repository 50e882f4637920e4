import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { serveGitHub } from "../../support/guard/github.ts";
import { gitHubClone, hookAnswer, payload, verdictOn } from "../../support/guard/shop.ts";
import { FIXTURES, Lab, type Place } from "../../support/lab.ts";

const verdictsOn = (place: Place, ...commands: string[]) =>
  Promise.all(commands.map((command) => verdictOn(place, command)));
const reasonOn = async (place: Place, command: string) => (await hookAnswer(place, payload(place, command))).reason;

test("captured payloads are judged, and --codex prints only denials", async () => {
  await using lab = new Lab();
  const shop = await gitHubClone(lab);
  const ask = async (fixture: string, command: string, ...flags: string[]) => {
    const captured = JSON.parse(readFileSync(`${FIXTURES}/payloads/${fixture}.json`, "utf8"));
    const input = JSON.stringify({ ...captured, cwd: shop.path, tool_input: { command } });
    return (await hookAnswer(lab, input, ...flags)).verdict;
  };
  expect(await ask("claude/PreToolUse.Bash", "git push")).toBe("allow");
  expect(await ask("codex/PreToolUse.Bash", "git push", "--codex")).toBe("none");
  expect(await ask("codex/PreToolUse.Bash", "git push origin main", "--codex")).toBe("deny");
  expect(await ask("codex/PreToolUse.apply_patch", "git push origin main", "--codex")).toBe("none");
  expect(await ask("claude/PostToolUse.Bash", "git push origin main")).toBe("none");
});

test("a failure denies a governed command and is silent on any other", async () => {
  await using lab = new Lab();
  const shop = await gitHubClone(lab);
  for (const input of ["", "null", "[]", "{", '{"tool_input": 3}', '{"tool_input": {"command": ["ls"]}}']) {
    expect((await hookAnswer(shop, input)).verdict).toBe("none");
  }
  expect((await hookAnswer(shop, payload(shop, "ls\ngit push").slice(0, -2))).verdict).toBe("deny");
  expect(await reasonOn(shop, "x".repeat(17 * 2 ** 20))).toContain("over the limit of 16 MiB");
  expect(await verdictsOn(lab.at("."), "git push", "git lg")).toEqual(["deny", "none"]);

  shop.write(".git/config", "[broken");
  expect(await reasonOn(shop, "git push")).toMatch(/could not be judged.*bad config line/);
  expect(await verdictsOn(shop, "git lg", "ls")).toEqual(["none", "none"]);
});

test("a huge or deep line is denied only if it may be governed", async () => {
  await using lab = new Lab();
  const shop = await gitHubClone(lab);
  const prose = "git push origin main\n".repeat(50_000);
  const deep = (command: string) => `${"echo $(".repeat(10_000)}${command}${")".repeat(10_000)}`;
  expect(await verdictOn(shop, `gh issue comment 1 -F - <<'EOF'\n${prose}EOF`)).toBe("allow");
  expect(await verdictOn(shop, `cat <<'EOF'\n${prose}EOF\ngit push origin main`)).toBe("deny");
  expect(await verdictsOn(shop, deep("git push origin main"), deep("git lg"))).toEqual(["deny", "none"]);
});

test("the default branch comes from local refs, and from GitHub only without them", async () => {
  await using lab = new Lab();
  const asked = serveGitHub(lab);
  const legacy = await gitHubClone(lab, "legacy");
  const pushes = ["git push origin HEAD:trunk", "git push origin HEAD"];
  expect(await verdictsOn(legacy, ...pushes)).toEqual(["deny", "allow"]);
  expect(asked).toEqual([]);

  await legacy.git("remote", "set-head", "origin", "--delete");
  expect(await verdictsOn(legacy, ...pushes)).toEqual(["deny", "allow"]);
  expect(asked).toEqual(["/repos/acme/legacy", "/repos/acme/legacy"]);

  lab.env.GH_TOKEN = "expired";
  expect(await verdictsOn(legacy, "git push origin HEAD", "git push origin main")).toEqual(["none", "deny"]);
  await legacy.git("branch", "-D", "main");
  await legacy.git("branch", "-rD", "origin/main");
  expect(await reasonOn(legacy, "git push origin HEAD")).toContain("git remote set-head origin --auto");

  await legacy.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/renamed");
  expect(await verdictsOn(legacy, "git push origin HEAD:renamed", "git push origin HEAD")).toEqual(["deny", "allow"]);
  lab.env.GH_TOKEN = "dummy";
  expect(await verdictsOn(legacy, ...pushes)).toEqual(["deny", "allow"]);
});

test("a repository's own config decides tags, a bare push and where gh points", async () => {
  await using lab = new Lab();
  const shop = await gitHubClone(lab);
  await shop.git("config", "--global", "push.followTags", "yes");
  expect(await reasonOn(shop, "git push")).toEndWith("git push --no-follow-tags -u origin HEAD");
  expect(await verdictOn(shop, "git push --no-follow-tags -u origin HEAD")).toBe("allow");

  await shop.git("remote", "add", "upstream", "https://github.com/source/shop");
  expect(await verdictsOn(shop, "gh pr create --fill", "gh pr create -R acme/shop")).toEqual(["allow", "allow"]);
  await shop.git("config", "remote.origin.gh-resolved", "other/thing");
  expect(await reasonOn(shop, "gh pr create --fill")).toContain("writes to other/thing");
  lab.env.GH_REPO = "acme/shop";
  expect(await verdictsOn(shop, "gh pr create", "env -u GH_REPO gh pr create")).toEqual(["allow", "deny"]);
});

test("the user's settings relax or tighten, and a repository's only tighten", async () => {
  await using lab = new Lab();
  const shop = await gitHubClone(lab);
  const task = await shop.task("fix");
  const lease = "git push --force-with-lease origin HEAD";
  shop.write(".wt.jsonc", '{ "guard": { "rules": { "force_with_lease": "allow", "merge": "none" } } }');
  expect(await verdictsOn(task, lease, "gh pr merge 4")).toEqual(["deny", "deny"]);

  lab.settings({ guard: { protected_branches: ["release/*"], rules: { force_with_lease: "allow", merge: "none" } } });
  expect(await verdictsOn(task, lease, "gh pr merge 4")).toEqual(["allow", "none"]);
  const stillDenied = [`${lease}:other`, `${lease}:main`, `${lease} -f`, "git push origin HEAD:release/1/x"];
  for (const command of [...stillDenied, "gh pr merge 4 -R other/thing"]) {
    expect([command, await verdictOn(task, command)]).toEqual([command, "deny"]);
  }

  shop.write(
    ".wt.jsonc",
    '\uFEFF{\r\n  // Ours\r\n  "guard": { "protected_branches": ["Staging"], "rules": { "force_with_lease": "deny", }, },\r\n}',
  );
  task.write(".wt.jsonc", "{}");
  const tightened = await verdictsOn(task, lease, "git push origin HEAD:staging", "git push origin HEAD:released");
  expect(tightened).toEqual(["deny", "deny", "allow"]);

  lab.settings({ guard: { rules: { froce_push: "allow" } } });
  expect(await reasonOn(task, "git push")).toContain("config.jsonc: guard.rules.froce_push is not a known key");
  expect(await verdictsOn(task, "git lg", "gh run list")).toEqual(["none", "none"]);
});

test("judging runs nothing that the line or the repository names", async () => {
  await using lab = new Lab();
  const shop = await gitHubClone(lab);
  const ran = lab.file("ran");
  shop.write("git", `#!/bin/sh\ntouch ${ran}\n`, 0o755);
  shop.write("preload.ts", `await Bun.write("${ran}", "")`);
  shop.write("bunfig.toml", 'preload = ["./preload.ts"]');
  shop.write(".env", "GH_REPO=other/thing");
  const line = `PATH=${shop.path} GIT_TRACE=${ran} git push origin HEAD >${ran}; gh pr create -b "$(touch ${ran})"`;
  expect(await verdictOn(shop, line)).toBe("none");
  expect(lab.exists("ran")).toBe(false);
});

test("explain shows the verdict, its reason and each part", async () => {
  await using lab = new Lab();
  const shop = await gitHubClone(lab);
  expect(await shop.ok(["github-guard", "explain", "npm test && gh pr view 3 && gh pr merge 3"])).toBe(
    [
      "verdict  deny",
      "rule     merge",
      "reason   This command merges a pull request or a branch. Leave it open for the user to merge. To say it is ready: gh pr comment <number>",
      "",
      "VERDICT    RULE   COMMAND",
      "no answer  -      npm test",
      "allow      read   gh pr view 3",
      "deny       merge  gh pr merge 3",
    ].join("\n"),
  );
  const part = { verdict: "allow", rule: "push_branch", reason: "This command pushes the branch feature." };
  expect(JSON.parse(await shop.ok(["github-guard", "explain", "--json", "-"], { input: "git push" }))).toEqual({
    ...part,
    parts: [{ command: "git push", ...part }],
  });
  expect(await shop.run(["github-guard", "explain"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("<line>"),
  });
});
