// install.sh itself: its shells, its sources and its refusals.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { VERSION } from "../../../src/platform/version.ts";
import { finishRelease, pack } from "../../../src/setup/release/release.ts";
import { Lab, requireProgram, until } from "../../support/lab.ts";
import { INSTALL_SH, picture } from "../../support/release.ts";
import { orJust } from "../../support/short-form.ts";
import { newMachine, publish, slimRelease } from "./fixtures.ts";

const workshop = new Lab();
const release = workshop.at("it's a $release");
let archive;
beforeAll(async () => {
  slimRelease(workshop);
  archive = await publish(workshop, release);
});
afterAll(() => workshop[Symbol.asyncDispose]());

function serve(lab, answer) {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url }) => answer(basename(url)) ?? new Response(Bun.file(release.file(basename(url)))),
  });
  lab.defer(() => server.stop(true));
  return server.url.href;
}

const SHELLS = [["dash"], ["bash", "--posix"], ...(process.platform === "linux" ? [["busybox", "sh"]] : [])];

test.each(
  orJust(
    SHELLS.map((words) => [words]),
    0,
  ),
)("%p installs over a URL into a HOME with an odd name", async (words) => {
  await using lab = newMachine();
  const home = lab.at(`Jo's "new" $home`);
  await lab.ok([requireProgram("mkdir"), home.path]);
  lab.env.HOME = home.path;
  if (words[0] === "busybox") {
    // As on Alpine: every tool is busybox's, and there is no curl.
    for (const tool of readdirSync(lab.bin.path)) rmSync(lab.bin.file(tool));
    await lab.ok([requireProgram("busybox"), "--install", "-s", lab.bin.path]);
  }
  const script = [requireProgram(words[0]), ...words.slice(1), INSTALL_SH];
  const from = ["--from", serve(lab, () => null)];

  expect(await lab.ok([...script, ...from, "--dry-run"])).toContain("~/.local/bin/wt");
  expect(readdirSync(home.path)).toEqual([]);
  await lab.ok([...script, "--with-statusline", ...from, "--repos-dir", "/a b"]);
  expect(JSON.parse(home.read(".config/coppice/config.jsonc")).repos_dir).toEqual(["/a b"]);
  const { command } = JSON.parse(home.read(".claude/settings.json")).statusLine;
  await lab.ok(["sh", "-c", command], {
    input: JSON.stringify({ cwd: lab.path }),
    env: { WT_HOME: lab.file("state") },
  });
  await lab.ok([...script, "--uninstall"]);
  expect(readdirSync(home.path)).toEqual([]);
});

test("a compressed archive is unpacked for another platform", async () => {
  await using lab = newMachine();
  lab.write("coppice/bin/wt", "for arm64", 0o755);
  lab.write("out/SHA256SUMS", "");
  expect((await pack(lab.path, "linux-arm64", lab.file("out"), true)).path).toEndWith(".tar.xz");
  finishRelease(lab.file("out"));
  await lab.ok(["sh", "out/install.sh", "--platform", "linux-arm64", "--unpack", lab.file("tmp")]);
  expect(lab.read("tmp/coppice/bin/wt")).toBe("for arm64");
});

test("in a checkout the source is that checkout, whose revision follows its files", async () => {
  await using lab = new Lab();
  for (const name of ["src/a.ts", "entrypoints/a.ts", "home/a", "shell/toolchain.sh", "package.json", "bun.lock"]) {
    lab.write(name, "");
  }
  const resolve = () => lab.home.ok(["sh", lab.write("shell/install.sh", readFileSync(INSTALL_SH)), "--resolve"]);
  const first = await resolve();
  lab.write("dist/wt", "built");
  expect(await resolve()).toBe(first);
  lab.write("src/a.ts", "edited");
  expect(await resolve()).not.toBe(first);
});

test("a source that is no good is named, and nothing is left behind", async () => {
  await using lab = newMachine();
  const name = basename(archive);
  lab.write(`alone/${name}`, "");
  lab.write("other/SHA256SUMS", `${"0".repeat(64)}  coppice-1.0.0-plan9-x64.tar.xz\n`);
  lab.write(`altered/${name}`, "something else");
  lab.write("altered/SHA256SUMS", release.read("SHA256SUMS").replaceAll("\n", "\r\n"));
  const cases = [
    [["--from", "nowhere"], 1, "is not a git repository"],
    [["--from", `alone/${name}`], 1, "needs its SHA256SUMS"],
    [["--from", "other"], 1, "lists no archive"],
    [["--from", "altered"], 1, "does not match its checksum"],
    [["--from", serve(lab, () => new Response("<html>Sign in</html>"))], 1, "has no SHA256SUMS"],
    [["--from", serve(lab, (file) => (file === name ? new Response("", { status: 503 }) : null))], 1, "Could not get"],
    [["--from"], 2, "needs a value"],
    [["--from", release.path, "--with-zsh"], 2, "--with-zshrc"],
  ];
  for (const [flags, code, cause] of cases) {
    expect(await lab.run(["sh", INSTALL_SH, ...flags])).toMatchObject({ code, stderr: expect.stringContaining(cause) });
    expect(readdirSync(lab.home.path)).toEqual([]);
  }
});

test("a script cut short in a pipe does nothing", async () => {
  await using lab = newMachine();
  const script = readFileSync(INSTALL_SH, "utf8").trimEnd();
  for (let cut = script.length - 1; cut > 0; cut -= cut > script.length - 12 ? 1 : 397) {
    await lab.run(["sh", "-s", "--", "--from", release.path], { input: script.slice(0, cut) });
  }
  expect(readdirSync(lab.home.path)).toEqual([]);
});

test("the download of a killed run is cleared by the next, and that of a live one is not", async () => {
  await using lab = newMachine();
  const stalled = Promise.withResolvers();
  let isDownloading = false;
  const from = serve(lab, (file) => {
    if (!file.endsWith(".tar")) return null;
    isDownloading = true;
    return stalled.promise;
  });
  const slow = lab.spawn(["sh", INSTALL_SH, "--from", from]);
  const scratch = () => readdirSync(lab.home.path).filter((name) => name.startsWith(".coppice-install"));
  await until("the download", () => isDownloading);
  await lab.ok(["sh", INSTALL_SH, "--from", release.path, "--resolve"]);
  expect(scratch()).toHaveLength(1);
  slow.kill("SIGKILL");
  await slow.exited;
  stalled.resolve(new Response("", { status: 503 }));
  await lab.ok(["sh", INSTALL_SH, "--from", release.path, "--resolve"]);
  expect(scratch()).toEqual([]);
});

test("an update goes back to an older release only when forced", async () => {
  await using lab = newMachine();
  const source = lab.at("source");
  const offer = async (version) => {
    slimRelease(lab, version);
    const path = await publish(lab, source);
    await lab.ok([requireProgram("mv"), path, path.replace(VERSION, version)]);
    source.write("SHA256SUMS", source.read("SHA256SUMS").replace(VERSION, version));
  };
  await offer("99.0.0");
  await lab.ok(["sh", INSTALL_SH, "--from", "source", "--with-zshrc"]);
  await offer("0.0.1");
  const installed = picture(lab.home);
  expect(await lab.home.json("update")).toMatchObject({ updated: false, available_version: "0.0.1" });
  expect(picture(lab.home)).toEqual(installed);
  expect(await lab.home.json("update", "--force")).toMatchObject({ updated: true, daemon_needs_restart: false });
  expect(lab.home.read(".local/bin/agent-notify")).toBe("agent-notify 0.0.1\n");
  expect((await lab.json("install")).extras).toEqual(["zshrc"]);
});
