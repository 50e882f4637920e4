// From a real release, or real sources, to a working install. The release is built once, without compression.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { appendFileSync, cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../../src/platform/version.ts";
import { TOOLS } from "../../../src/setup/layout.ts";
import { thisPlatform } from "../../../src/setup/platforms.ts";
import { finishRelease, pack } from "../../../src/setup/release/release.ts";
import { CHECKOUT, Lab, requireProgram, until } from "../../support/lab.ts";
import { INSTALL_SH, picture } from "../../support/release.ts";
import { newMachine } from "./fixtures.ts";

const ARCHIVE = `coppice-${VERSION}-${thisPlatform()}.tar`;
const workshop = new Lab();
const release = workshop.at("a release");

beforeAll(async () => {
  const flags = ["--target", thisPlatform(), "--uncompressed", "--out", release.path];
  await workshop.ok([process.execPath, "src/setup/release/main.ts", ...flags], { cwd: CHECKOUT });
}, 300_000);
afterAll(() => workshop[Symbol.asyncDispose]());

test("a release folder installs with no Node or Bun, works, and installs again without a change", async () => {
  expect(readdirSync(release.path).sort()).toEqual(["SHA256SUMS", ARCHIVE, "install.sh"]);
  await using lab = newMachine();
  expect((await lab.run(["sh", "-c", "command -v node || command -v bun || command -v wt"])).stdout).toBe("");
  const before = picture(lab.home);

  expect(await lab.ok(["sh", release.file("install.sh")])).toContain(`Installed Coppice ${VERSION}`);
  expect(readdirSync(lab.home.file(".local/bin")).sort()).toEqual(TOOLS);
  const installed = picture(lab.home, { times: true });
  expect(await lab.ok(["sh", INSTALL_SH, "--from", release.file(ARCHIVE)])).toContain("nothing to change");
  expect(picture(lab.home, { times: true })).toEqual(installed);

  const repo = await lab.repo();
  (await repo.task("fix")).write("draft.md", "half an idea");
  expect(await repo.json("list")).toMatchObject([{ name: "fix", dirty: 1 }]);
  await repo.json("rm", "fix", "--force");
  expect(await repo.json("list")).toEqual([]);
  await repo.json("restore", "fix");
  expect(repo.read(".worktrees/fix/draft.md")).toBe("half an idea");
  expect(await lab.json("version")).toMatchObject({ version: VERSION, platform: thisPlatform() });

  await lab.ok(["sh", INSTALL_SH, "--uninstall"]);
  const added = Object.keys(picture(lab.home)).filter((path) => !(path in before));
  expect(added.filter((path) => !path.startsWith(".local/state/coppice"))).toEqual([".local/state", ".local"]);
  expect(repo.read(".worktrees/fix/draft.md")).toBe("half an idea");
});

test("over a URL: bad downloads leave the install working, and an update swaps it under a running daemon", async () => {
  await using lab = newMachine();
  let served = release;
  let fault: "cut" | "altered" | null = null;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      const file = Bun.file(served.file(new URL(url).pathname.replace("/latest/", "")));
      if (!url.endsWith(".tar") || !fault) return new Response(file);
      return new Response(fault === "cut" ? file.slice(0, 1_000_000) : "<html>Sign in to the network</html>");
    },
  });
  lab.defer(() => server.stop(true));
  const source = `${server.url}latest`;
  const script = await (await fetch(`${source}/install.sh`)).text();
  await lab.ok(["sh", "-s", "--", "--from", source.replace("//", "//me:secret@"), "--with-tmux-conf"], {
    input: script,
  });
  expect(await lab.json("update", "--check")).toMatchObject({
    source,
    update_available: false,
    available_version: VERSION,
  });

  // The next build has another wt and another tmux configuration.
  const next = lab.at("next");
  await lab.ok(["tar", "-xf", release.file(ARCHIVE), "-C", lab.file("tmp")]);
  appendFileSync(lab.file("tmp/coppice/bin/wt"), "\0");
  appendFileSync(lab.file("tmp/coppice/home/.tmux.conf"), "# next\n");
  next.write("SHA256SUMS", "");
  await pack(lab.file("tmp"), thisPlatform(), next.path, false);
  finishRelease(next.path);
  served = next;

  const installed = picture(lab.home);
  expect(await lab.ok(["wt", "update", "--check"])).toContain("has a newer build");
  for (fault of ["cut", "altered"] as const) {
    expect(await lab.wt("update")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("does not match its checksum"),
    });
  }
  fault = null;
  expect(picture(lab.home)).toEqual(installed);

  const daemon = lab.spawn(["wt", "daemon", "run"]);
  await until("the daemon", async () =>
    (await lab.wt("daemon", "status", "--json")).stdout.includes('"running": true'),
  );
  const updated = await lab.wt("update", "--json");
  expect(JSON.parse(updated.stdout)).toMatchObject({ updated: true, daemon_needs_restart: true });
  expect(updated.stderr).toContain("wt daemon restart");
  expect(daemon.exitCode).toBeNull();
  expect(lab.home.read(".tmux.conf")).toEndWith("# next\n");
  expect(await lab.json("update")).toMatchObject({ updated: false });
  expect((await lab.json("doctor")).checks).toContainEqual(
    expect.objectContaining({ name: "daemon", repair: "wt daemon restart" }),
  );
  expect(await lab.wt("uninstall")).toMatchObject({ code: 3, stderr: expect.stringContaining("wt daemon stop") });
}, 300_000);

test("a git URL is cloned and built, and the install needs nothing of it afterwards", async () => {
  await using lab = newMachine();
  lab.env.PATH += ":/usr/bin:/bin";
  lab.link("bun", requireProgram("bun"));
  const sources = lab.at("coppice sources");
  for (const name of ["src", "entrypoints", "home", "shell", "package.json", "bun.lock", "tsconfig.json", "LICENSE"]) {
    cpSync(join(CHECKOUT, name), sources.file(name), { recursive: true });
  }
  // Machine code would take a minute, and the tests above have installed it.
  sources.write("src/setup/build.ts", sources.read("src/setup/build.ts").replace(/(AOT_PLATFORMS\b.*= ).*/, "$1[];"));
  // There is no registry here, so the clone finds its packages already installed.
  symlinkSync(join(CHECKOUT, "node_modules"), sources.file("node_modules"));
  await sources.git("init", "-q");
  await sources.commit({});

  await lab.ok(["sh", INSTALL_SH, "--from", `file://${sources.path}`]);
  expect(await lab.json("update", "--check")).toMatchObject({ update_available: false, available_version: null });
  await sources.commit({ "NEWS.md": "News\n" });
  expect(await lab.json("update", "--check")).toMatchObject({ update_available: true });

  await lab.ok(["rm", "-rf", sources.path]);
  expect(readdirSync(lab.home.path).filter((name) => name.startsWith(".coppice"))).toEqual([]);
  expect(lab.home.read(".claude/rules/coppice.md")).toContain("wt list");
  expect(await (await lab.repo()).json("list")).toEqual([]);
  expect(await lab.wt("update")).toMatchObject({ code: 1, stderr: expect.stringContaining("not a git repository") });
}, 300_000);
