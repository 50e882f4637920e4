// The gate's checkout is kept between landings, and no check can tell.
import { expect, test } from "bun:test";
import { cpSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { filesOf } from "../../support/contents.ts";
import { Lab, type Place } from "../../support/lab.ts";
import { npmProject } from "../../support/packages.ts";
import { land } from "./fixtures.ts";

/** Prints all that a check can see of its checkout. */
const LOOK = `{ ls -A ..; find . | sort | xargs ls -ld | awk '{ print $1, $NF }'; find . -type f ! -name .git | sort | xargs cksum
git ls-files -v --stage; git status --porcelain --ignored; ls "$(git rev-parse --git-dir)" | grep -v origin; }`;

const parked = (repo: Place) => repo.at(repo.read(".git/coppice/parked-site/place"));

async function look(repo: Place, name: string) {
  await repo.json("land", name, "--dry-run", "--verify", `${LOOK} >${repo.lab.file("seen")}`);
  return repo.lab.read("seen");
}

/** What a check sees in the reused checkout, which must be what it sees in a fresh one. */
async function expectAsFresh(repo: Place, name: string) {
  const reused = await look(repo, name);
  rmSync(dirname(parked(repo).path), { recursive: true });
  expect(reused).toBe(await look(repo, name));
}

test("nothing that a check does reaches the next, and untouched files are not written again", async () => {
  await using lab = new Lab();
  const names = ["still", "edited", "hidden", "mode", "gone", "src/a", "lib/b", "one/x", "two/x", "linked/c"];
  const repo = await lab.repo("shop", {
    ...Object.fromEntries(names.map((name) => [name, `${name}\n`])),
    ".gitignore": "out/\n.env\n",
    ".wt-include": ".env\n",
  });
  repo.write(".env", "SECRET=1\n");
  lab.write("outside/mine", "mine");
  await (await repo.task("a")).commit({ "only-a": "a" });
  await (await repo.task("b")).commit({ "only-b": "b" });
  await look(repo, "a");
  const [site, still] = [parked(repo), statSync(parked(repo).file("still")).ctimeMs];

  const mess = `set -e; mkdir -p out/deep empty ../node_modules; echo x >out/deep/x; chmod 500 out/deep; mkfifo src/pipe
    git init -q lib; cp -p edited was; echo EDITED >edited; touch -r was edited; chmod 400 mode; chmod 700 src; rm gone
    git update-index --skip-worktree hidden; echo changed >hidden; mv one three; mv two one; mv three two
    rm -r linked; ln -s ${lab.file("outside")} linked; git rev-parse HEAD >"$(git rev-parse --git-dir)/MERGE_HEAD"
    : >${lab.file("messed")}; exit 1`;
  const once = `[ -e ${lab.file("messed")} ] || { ${mess}; }`;
  expect((await land(repo, "a", "--verify", once)).reports).toMatchObject([{ outcome: "blocked" }]);
  expect([lab.exists("messed"), lab.read("outside/mine")]).toEqual([true, "mine"]);
  expect([parked(repo).path, site.exists(".env"), site.exists("out")]).toEqual([site.path, false, false]);
  site.write("src/stray", "between two landings");
  await look(repo, "b");
  expect(statSync(parked(repo).file("still")).ctimeMs).toBe(still);
  site.write("src/stray", "again");
  await expectAsFresh(repo, "b");
});

test("after a conflict, and when attributes or settings change, the files are those of a fresh checkout", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", { "a.txt": "a\n", "b.md": "b\n", "c.sh": "c\n" });
  await (await repo.task("clash")).commit({ "c.sh": "theirs\n" });
  await (await repo.task("a")).commit({ more: "" });
  await repo.commit({ "c.sh": "ours\n" });
  expect((await land(repo, "clash", "--method", "rebase")).reports).toMatchObject([{ outcome: "blocked" }]);
  await expectAsFresh(repo, "a");
  await repo.commit({ ".gitattributes": "*.txt text eol=crlf\n" });
  await expectAsFresh(repo, "a");
  expect(parked(repo).read("a.txt")).toBe("a\r\n");
  await repo.git("config", "core.autocrlf", "true");
  await expectAsFresh(repo, "a");
  expect(parked(repo).read("b.md")).toBe("b\r\n");
  await repo.ok(["sh", "-c", "umask 077; wt land a --dry-run"]);
  expect(statSync(parked(repo).file("b.md")).mode & 0o777).toBe(0o600);

  expect((await repo.wt("doctor")).stdout).toMatch(/\d+ kB in the gate's checkout/);
  await repo.wt("doctor", "--fix");
  expect(readdirSync(lab.file("tmp")).filter((name) => name.startsWith("coppice"))).toEqual([]);
  await repo.git("config", "filter.secret.smudge", "cat");
  await look(repo, "a");
  expect(readdirSync(lab.file("tmp")).filter((name) => name.startsWith("coppice"))).toEqual([]);
});

test("a landing on another base gets a checkout of its own while the kept one is in use", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await repo.git("branch", "release");
  await (await repo.task("a")).commit({ a: "" });
  await (await repo.task("b", "--base", "release")).commit({ b: "" });
  await repo.json("land", "a", "--dry-run");
  const other = `(cd ${repo.path} && wt land b --verify 'test -f b -a ! -f a')`;
  await repo.json("land", "a", "--verify", `${other} && test -f a -a ! -f b`);
  expect(await repo.json("list")).toEqual([]);
});

test("a copy of the repository leaves the original's checkout alone, and a link in its place is not followed", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  await (await repo.task("a")).commit({ a: "" });
  await repo.json("land", "a");
  const folder = dirname(parked(repo).path);
  const before = filesOf(folder);
  cpSync(repo.path, lab.file("copy/shop"), { recursive: true });
  const copy = lab.at("copy/shop");
  await (await copy.task("b")).commit({ b: "" });
  await copy.json("land", "b");
  expect(filesOf(folder)).toEqual(before);

  await lab.ok(["mv", folder, "elsewhere"]);
  symlinkSync(lab.file("elsewhere"), folder);
  await (await repo.task("c")).commit({ c: "" });
  await repo.json("land", "c", "--verify", "test -f a -a -f c -a ! -f b");
  expect(filesOf(lab.file("elsewhere"))).toEqual(before);
});

test("dependencies stay, are mended when a check has edited them, and go with their lock file", async () => {
  await using lab = new Lab();
  const repo = await lab.repo("shop", await npmProject(lab));
  repo.write(".wt.jsonc", JSON.stringify({ dependencies: [{ install: "npm ci", lock: "package-lock.json" }] }));
  await repo.ok(["wt", "trust"]);
  const task = await repo.task("a");
  await task.commit({ a: "" });
  const rehearse = (check: string) => repo.json("land", "a", "--dry-run", "--verify", check);
  const written = () => statSync(parked(repo).file("node_modules/greeting/package.json")).ctimeMs;
  await rehearse("echo broken >node_modules/greeting/index.js; mkdir node_modules/.cache");
  const first = written();
  await rehearse("node_modules/.bin/greet | grep 1.0.0 && test ! -e node_modules/.cache");
  expect(written()).toBe(first);
  await rehearse("git init -q node_modules/.cache/fixture");
  await rehearse("test ! -e node_modules/.cache");
  expect(written()).toBe(first);
  await task.git("rm", "-q", "package-lock.json");
  await task.commit({});
  await rehearse("test ! -e node_modules");
});
