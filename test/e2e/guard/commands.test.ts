import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import * as fc from "fast-check";
import { mapParallel } from "../../../src/platform/parallel.ts";
import { shellQuote } from "../../../src/platform/shell-quote.ts";
import { serveGitHub } from "../../support/guard/github.ts";
import { gitHubClone, hookAnswer, payload, verdictOn } from "../../support/guard/shop.ts";
import { Lab, type Place } from "../../support/lab.ts";

const sections = readFileSync(`${import.meta.dir}/commands.txt`, "utf8")
  .split(/^\[(?=allow|none|deny)/m)
  .slice(1)
  .map((section) => {
    const [heading, ...lines] = section.trim().split("\n");
    const [verdict, ...words] = heading!.slice(0, -1).split(" ");
    return { verdict: verdict!, because: words.join(" "), commands: lines.map((line) => line.replaceAll("⏎", "\n")) };
  });
const commandsThatGet = (...verdicts: string[]) =>
  sections.flatMap(({ verdict, commands }) => (verdicts.includes(verdict) ? commands : []));

let lab: Lab;
let shop: Place;

beforeAll(async () => {
  lab = new Lab();
  serveGitHub(lab, "aliases:\n  land: pr merge $1 --squash\n  shipit: '!gh pr merge \"$1\"'\n  prs: pr list\n");
  shop = await gitHubClone(lab);
  await gitHubClone(lab, "legacy");
  await shop.git("worktree", "add", "-q", "../on-main", "main");
  await shop.git("worktree", "add", "-q", "-b", "tracking", "../tracking", "origin/main");
  shop.write(
    ".git/config",
    `${shop.read(".git/config")}
[remote "backup"]\nurl = ../backup.git
[remote "work"]\nurl = git@github-work:acme/shop.git
[remote "split"]\nurl = ../backup.git\npushurl = https://github.com/acme/shop
[remote "diverted"]\nurl = https://github.com/acme/shop\npushurl = ../backup.git
[remote "both"]\nurl = ../backup.git\nurl = https://github.com/acme/shop
[remote "short"]\nurl = hub:acme/shop
[url "https://github.com/"]\ninsteadOf = hub:
[alias]\np = push\npf = p --force\nship = !git add -A && git push origin HEAD:main\nlg = log --format=%s(%an)\n`,
  );
  lab.home.write(".ssh/config", "Host github-work\n  HostName github.com\n");
  shop.write("merge.graphql", "mutation { mergePullRequest(input: {}) { clientMutationId } }");
  symlinkSync("/etc/passwd", shop.file("link-out.md"));
});
afterAll(() => lab[Symbol.asyncDispose]());

test.each(sections.map((section) => [`${section.verdict} ${section.because}`, section] as const))(
  "%s",
  async (_, { verdict, because, commands }) => {
    const answers = await mapParallel(commands, async (command) => ({
      command,
      ...(await hookAnswer(shop, payload(shop, command))),
    }));
    expect(answers.length).toBeGreaterThan(0);
    expect(answers.filter((answer) => answer.verdict !== verdict || !answer.reason.includes(because))).toEqual([]);
  },
);

/** A denial that needs neither a question to GitHub nor a line that does not parse. */
const denied = fc.constantFrom(
  ...commandsThatGet("deny").filter((line) => !/unfinished|edit|PATCH|_there|_theirs|missing/.test(line)),
);
const WRAPPINGS = [
  (line: string) => `true && {\n${line}\n}`,
  (line: string) => `git status; ${line}`,
  (line: string) => `${line}\ngh pr view 3`,
  (line: string) => `gh pr list | (\n${line}\n) 2>&1 | tail -3`,
  (line: string) => `if test -f x; then :; else\n${line}\nfi`,
  (line: string) => `for attempt in 1 2; do\n${line}\ndone`,
  (line: string) => `while sleep 1; do\n${line}\ndone &`,
  (line: string) => `echo "$(\n${line}\n)"`,
  (line: string) => `step${line.length}() {\n${line}\n}; step${line.length}`,
  (line: string) => `eval ${shellQuote(line)}`,
  (line: string) => `env A=1 bash -ec ${shellQuote(line)}`,
  (line: string) => `sudo timeout 9 nohup /bin/sh -c ${shellQuote(line)}`,
  (line: string) => `command xargs sh -c ${shellQuote(line)} sh`,
  (line: string) => `bash <<'END${line.length}'\n${line}\nEND${line.length}`,
];
const QUOTINGS = [
  (line: string) => `echo ${shellQuote(line)}`,
  (line: string) => `git commit -m "${line.replace(/["$`\\]/g, "\\$&")}"`,
  (line: string) => `gh issue comment 1 --body ${shellQuote(line)}`,
  (line: string) => `gh pr create -t T -b "$(cat <<'TEXT'\n${line}\nTEXT\n)"`,
  (line: string) => `tee notes.md <<'TEXT'\n${line}\nTEXT`,
  (line: string) => `true\n${line.replace(/^/gm, "# ")}`,
];
const wrappings = fc.array(fc.constantFrom(...WRAPPINGS), { maxLength: 4 });
const wrapped = (line: string, wraps: typeof WRAPPINGS) => wraps.reduce((inner, wrap) => wrap(inner), line);

test("wrapping or chaining a denied command never lifts the denial", async () => {
  await fc.assert(
    fc.asyncProperty(denied, wrappings, async (line, wraps) => {
      const { verdict, reason } = await hookAnswer(shop, payload(shop, wrapped(line, wraps)));
      expect(verdict).toBe("deny");
      expect(reason).not.toContain("could not be judged");
    }),
    { numRuns: 120 },
  );
});

test("quoting a denied command as data never causes a denial", async () => {
  await fc.assert(
    fc.asyncProperty(denied, fc.constantFrom(...QUOTINGS), wrappings, async (line, quote, wraps) => {
      expect(await verdictOn(shop, wrapped(quote(line), wraps))).not.toBe("deny");
    }),
    { numRuns: 120 },
  );
});
