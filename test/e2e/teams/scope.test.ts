import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { mapParallel } from "../../../src/platform/parallel.ts";
import { Lab, type Place } from "../../support/lab.ts";
import { hook, setUpTeam } from "./fixtures.ts";

const denial = async (place: Place, tool_name: string, tool_input: object, runtime?: string) =>
  (await hook(place, "PreToolUse", { tool_name, tool_input }, runtime)).deny ?? "allowed";
const shell = (place: Place, command: string) => denial(place, "Bash", { command });

test("writes outside the scope are denied, wherever they are aimed from", async () => {
  await using lab = new Lab();
  const { repo, web, api } = await setUpTeam(lab, {}, { ".gitignore": "dist/\n" });
  symlinkSync("../api", web.file("web/link"));
  symlinkSync("../api/new.ts", web.file("web/dangling"));
  symlinkSync(repo.path, lab.file("tmp/door"));
  web.write("dist/out.js", "");
  const MAIL_API = "wt mail send --to agent-api";
  const edits = {
    "web/new/page.ts": "allowed",
    "TASKS_WEB.md": "allowed",
    "WEB-REPORT.md": "allowed",
    [lab.file("tmp/scratch")]: "allowed",
    "api/app.ts": MAIL_API,
    "api/REPORT.ts": MAIL_API,
    "web/../api/app.ts": MAIL_API,
    "web/link/app.ts": MAIL_API,
    "web/dangling": MAIL_API,
    "web/secret/key": "forbidden by web/secret/",
    "README.md": "--to coordinator",
    [repo.file("web/app.ts")]: `The same path there is ${web.file("web/app.ts")}.`,
    [lab.file("tmp/door/web/app.ts")]: "main checkout",
    [api.file("web/app.ts")]: "the worktree of agent-api",
    [repo.file(".mwa/memory/shared.md")]: "wt memory propose",
    [repo.file(".git/config")]: "git's own",
  };
  const lines = {
    "cat api/app.ts > web/copy.ts 2>/dev/null": "allowed",
    "rm -rf dist web/link": "allowed",
    "echo 'rm api/app.ts > api/x'": "allowed",
    "cd api && echo x >> app.ts": MAIL_API,
    "rm web/link/app.ts": MAIL_API,
    "rm web/link/../README.md": "README.md is outside",
    "echo x > web/link/../README.md": "README.md is outside",
    "rm -r web": "forbidden by web/secret/",
    "rm */app.ts": MAIL_API,
    "rm -rf ../../..": "holds the repository",
  };
  await mapParallel(Object.entries(edits), async ([file_path, expected]) =>
    expect(await denial(web, "Write", { file_path }), file_path).toContain(expected),
  );
  await mapParallel(Object.entries(lines), async ([line, expected]) =>
    expect(await shell(web, line), line).toContain(expected),
  );
  const patch = "*** Begin Patch\n*** Update File: web/app.ts\n*** Move to: api/moved.ts\n*** End Patch\n";
  expect(await denial(web, "apply_patch", { command: patch }, "codex")).toContain(MAIL_API);
  expect(await denial(repo, "Write", { file_path: "api/app.ts" })).toBe("allowed");
});

test("any task may have a scope, and none may take another's stash", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  const [docs, free] = [await repo.task("docs", "--allow", "*.md"), await repo.task("free")];
  expect(await shell(docs, "touch guide/a.md")).toBe("allowed");
  expect(await shell(docs, "touch a.ts")).toContain("Tell the person");
  expect(await shell(free, "touch a.ts")).toBe("allowed");

  docs.write("README.md", "draft");
  await docs.git("stash");
  expect(await shell(free, "git stash pop")).toContain("was made on wt/docs");
  expect(await shell(free, "git stash clear")).toContain("was made on wt/docs");
  expect(await shell(free, "git stash && make && git stash pop")).toContain("was made on wt/docs");
  free.write("README.md", "mine");
  expect(await shell(free, "git stash && make && git stash pop")).toBe("allowed");
  expect(await shell(docs, "git stash pop")).toBe("allowed");
});
