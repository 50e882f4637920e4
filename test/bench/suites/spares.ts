import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { diskUse } from "../../../src/platform/folders.ts";
import { CHECKOUT, type Lab, type Place, requireProgram } from "../../support/lab.ts";
import { refilled } from "../../support/spares.ts";
import { compare, exec, largeRepo, median } from "../measure.ts";

const ROUNDS = 7;
const NEW = ["wt", "new", "--no-fetch", "--no-workspace"];
const gitAdd = (name: string) => ["git", "worktree", "add", "-q", "-b", name, `.worktrees/${name}`];
const figure = (name: string, value: string) => console.log(`| ${name} | ${value} | | | | |`);

/** A spare's folder becomes the task's. */
function fromSpare(repo: Place, name: string, ...flags: string[]) {
  const { ino } = statSync(repo.file(".git/coppice/spares/1/tree"));
  exec(repo, [...NEW, name, ...flags]);
  if (statSync(repo.file(".worktrees", name)).ino !== ino) throw new Error(`${name} was no spare`);
}

/** Each side starts with the spare ready and the disk at rest, so that no refill slows the baseline. */
async function rest(repo: Place) {
  await refilled(repo);
  exec(repo, ["sync"]);
}

/** The refill is run as the background runs it, where its processor time, with its children's, can be read. */
async function reportCost(repo: Place, what: string) {
  const times: number[] = [];
  for (let round = 0; round < 3; round++) {
    await rest(repo);
    exec(repo, ["rm", "-rf", ".git/coppice/spares"]);
    times.push(Number(exec(repo, ["wt", "prepare", "--spares"]).resourceUsage.cpuTime.total) / 1000);
  }
  figure(`Processor time of one refill, ${what}`, `${median(times).toFixed(0)} ms`);
  const megabytes = (folder: string) => (diskUse([repo.file(".git/coppice", folder)]) / 1e6).toFixed(0);
  figure(
    `Disk use of one spare, ${what}; of stored packages`,
    `${megabytes("spares")} MB; ${megabytes("dependencies")} MB`,
  );
}

async function manyFiles(lab: Lab) {
  const repo = await largeRepo(lab, "large", 10_000);
  await repo.json("prepare", "--yes");
  const sides = { rounds: ROUNDS, rest: () => rest(repo) };
  await compare({
    name: "`wt new` with a spare, 10,000 files, against `git worktree add`",
    target: 0.25,
    ...sides,
    subject: (n) => fromSpare(repo, `same${n}`),
    baseline: (n) => exec(repo, gitAdd(`plain${n}`)),
  });
  await compare({
    name: "The same, with the base one commit on",
    target: 0.25,
    ...sides,
    async before(n) {
      await refilled(repo);
      await repo.commit({ [`src/part0/module0/file${n}.ts`]: "moved\n" });
    },
    subject: (n) => fromSpare(repo, `moved${n}`),
    baseline: (n) => exec(repo, gitAdd(`later${n}`)),
  });
  await compare({
    name: "With the base where it was, and `--json`, which also reads the task's status",
    target: "none",
    ...sides,
    subject: (n) => fromSpare(repo, `json${n}`, "--json"),
    baseline: (n) => exec(repo, gitAdd(`again${n}`)),
  });
  const six = (line: (name: string) => string[], prefix: string) => {
    for (let n = 0; n < 6; n++) exec(repo, line(`${prefix}-${n}`));
  };
  await compare({
    name: "Six `wt new` in a row with one spare, against six `git worktree add`",
    target: "none",
    ...sides,
    rounds: 3,
    subject: (n) => six((name) => [...NEW, name], `burst${n}`),
    baseline: (n) => six(gitAdd, `six${n}`),
  });
  await reportCost(repo, "10,000 files");
}

async function manyPackages(lab: Lab) {
  const repo = await lab.repo("packages", await realPackages(lab));
  await repo.json("prepare", "--yes");
  const plain = lab.at("plain");
  await repo.git("worktree", "add", "-q", plain.path);
  const against = {
    rounds: ROUNDS,
    rest: () => rest(repo),
    before: () => exec(plain, ["rm", "-rf", "node_modules"]),
    baseline: () => exec(plain, ["npm", "ci"]),
  };
  await compare({
    name: "Until a task can run its tests, against `npm ci` from a warm cache",
    target: 0.05,
    ...against,
    subject: (n) => fromSpare(repo, `ready${n}`),
  });
  await repo.ok(["wt", "exec", "ready0", "--", "npm", "test"]);
  const files = (await plain.ok(["find", "node_modules", "-type", "f"])).split("\n").length;
  await reportCost(repo, `${files} files of packages`);
  lab.settings({ spares: 0 });
  await repo.json("prepare");
  await compare({
    name: "The same with no spare",
    target: "none",
    ...against,
    subject: (n) => exec(repo, [...NEW, `copied${n}`]),
  });
}

/** A project that needs this one's own packages, the smallest first, until they hold 50 MB. They come from tarballs. */
async function realPackages(lab: Lab) {
  for (const program of ["node", "npm"]) lab.link(program, requireProgram(program));
  lab.home.write(".npmrc", "offline=true\naudit=false\nfund=false\nupdate-notifier=false\nignore-scripts=true\n");
  const root = join(CHECKOUT, "node_modules");
  const bytesOf = (name: string) =>
    [...new Bun.Glob("**").scanSync({ cwd: join(root, name), absolute: true, dot: true })].reduce(
      (sum, file) => sum + Bun.file(file).size,
      0,
    );
  const found = readdirSync(root)
    .filter((name) => !name.startsWith("."))
    .flatMap((name) =>
      name.startsWith("@") ? readdirSync(join(root, name)).map((inner) => `${name}/${inner}`) : name,
    );
  const [dependencies, packages]: Record<string, unknown>[] = [{}, {}];
  let total = 0;
  for (const [name, bytes] of found.map((each) => [each, bytesOf(each)] as const).sort((a, b) => a[1] - b[1])) {
    if (total >= 50e6) break;
    total += bytes;
    const tarball = lab.write(`tarballs/${name.replace("/", "+")}.tgz`, "");
    exec(lab, ["tar", "czf", tarball, "-C", join(root, name, ".."), name.replace(/.*\//, "")]);
    const integrity = `sha512-${new Bun.CryptoHasher("sha512").update(readFileSync(tarball)).digest("base64")}`;
    const { version } = await Bun.file(join(root, name, "package.json")).json();
    dependencies[name] = `file:${tarball}`;
    packages[`node_modules/${name}`] = { version, resolved: dependencies[name], integrity };
  }
  if (total < 50e6) throw new Error(`Only ${total} bytes of packages are installed.`);
  const project = { name: "packages", dependencies };
  return {
    ".gitignore": "node_modules/\n",
    "package.json": JSON.stringify({ ...project, scripts: { test: `node -e 'require("picomatch")'` } }),
    "package-lock.json": JSON.stringify({
      name: "packages",
      lockfileVersion: 3,
      packages: { "": project, ...packages },
    }),
  };
}

export default async function (lab: Lab) {
  await manyPackages(lab);
  lab.settings({});
  await manyFiles(lab);
}
