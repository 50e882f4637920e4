import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { flagNamed } from "../../src/cli/kit/arguments.ts";
import { withCapabilityTable } from "../conformance/capabilities.ts";
import { allCommands } from "../support/command-tree.ts";
import { CHECKOUT } from "../support/lab.ts";
import { REFERENCE, renderReference } from "./reference.ts";

const read = (file: string) => readFileSync(join(CHECKOUT, file), "utf8");
const find = (pattern: string) => [...new Bun.Glob(pattern).scanSync({ cwd: CHECKOUT, dot: true })].sort();
const PAGES = ["README.md", ...find("docs/*.md")];

test("the command reference is current (bun run docs)", async () => {
  expect(readFileSync(REFERENCE, "utf8")).toBe(await renderReference());
});

test("the table of what each agent can do is current (bun run docs)", () => {
  expect(read("docs/agents.md")).toBe(withCapabilityTable(read("docs/agents.md")));
});

test("the README links to every page", () => {
  expect(find("docs/*.md").filter((page) => !read("README.md").includes(`](${page})`))).toEqual([]);
});

test("links and the paths of source files lead somewhere", () => {
  const anchors = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) => [
    ...[...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, target, anchor]) => {
        const file = target ? join(dirname(page), target) : page;
        return !existsSync(join(CHECKOUT, file)) || (anchor && !anchors(file).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
    ...[...read(page).matchAll(/`((?:src|test|shell)\/\w+\/[\w/.-]+)`/g)]
      .filter(([, path]) => !existsSync(join(CHECKOUT, path)))
      .map(([path]) => `${page}: ${path}`),
  ]);
  expect(broken).toEqual([]);
});

test("each wt command line in the manual and the skills names a real command and its flags", async () => {
  const commands = await allCommands();
  const wrong: string[] = [];
  let seen = 0;
  for (const page of [...PAGES, ...find("home/**/*.md")]) {
    for (const [, line] of read(page).matchAll(/(?:^ *|`)(wt [a-z-][^`\n#|]*)/gm)) {
      const words = line
        .replace(/"[^"]*"|'[^']*'/g, "TEXT")
        .replace(/ -- .*/, "")
        .replace(/ -H [^ ]+/, " -H <host>")
        .trim()
        .split(/ +/);
      const starts = [words, words.toSpliced(1, words[1] === "-H" ? 2 : 0)];
      const [name] = starts.flatMap((start) =>
        start.map((_, at) => start.slice(0, start.length - at).join(" ")).filter((n) => n !== "wt" && commands.has(n)),
      );
      if (words[1] === "help" || (words[1] === "-H" && !/^[a-z]/.test(words[3] ?? ""))) continue;
      seen++;
      const flags = words
        .map((word) => /^\[?(--?[a-z][a-z-]*)/.exec(word)?.[1])
        .filter((flag) => flag && flag !== "-h");
      if (!name || flags.some((flag) => !flagNamed(commands.get(name).args ?? {}, flag)))
        wrong.push(`${page}: ${line}`);
    }
  }
  expect(wrong).toEqual([]);
  expect(seen).toBeGreaterThan(200);
});
