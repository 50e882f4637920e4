import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { WtError } from "../../src/platform/errors.ts";
import { withRootBlock } from "../../src/teams/init/root-docs.ts";
import { findAreas, joinAreas } from "../../src/teams/propose/areas.ts";
import { parseTopology } from "../../src/teams/topology/read.ts";
import { scopeWarnings } from "../../src/teams/topology/warnings.ts";

const parse = (topology: unknown) => parseTopology(JSON.stringify(topology), "team.json");

test.each([
  [[], "holds no JSON object"],
  [{}, "agents is required"],
  [{ agents: [] }, "agents: needs at least one"],
  [{ agents: [{ role: "x" }] }, "agents[0].name is required"],
  [{ agents: [{ name: "../x" }] }, "agents[0].name"],
  [{ agents: [{ name: "Memory" }] }, "is reserved"],
  [{ agents: [{ name: "a" }, { name: "A" }] }, "agents[1].name"],
  [{ agents: [{ name: "a" }, { name: "b", branch: "feat/a" }] }, "agents[1].branch"],
  [{ agents: [{ name: "a", allowed_paths: "web/" }] }, "agents[0].allowed_paths"],
  [{ agents: [{ name: "a", allowed_paths: ["web/", "/etc"] }] }, "agents[0].allowed_paths[1]"],
  [{ agents: [{ name: "a", forbiden_paths: [] }] }, "agents[0].forbiden_paths is not a known key"],
  [{ agents: [{ name: "a", allowedPaths: [] }] }, "agents[0].allowedPaths is not a known key"],
  [{ agents: [{ name: "a" }], signal_root: "./" }, "signal_root"],
  [{ agents: [{ name: "a" }], tmux: { notify_mode: "shout" } }, "tmux.notify_mode"],
  [{ agents: [{ name: "a" }], tmux: { targets: { b: "x:0" } } }, "tmux.targets.b"],
])("%j is refused: %s", (topology, cause) => {
  expect(() => parse(topology)).toThrow(cause);
});

test("another tool's key is a warning", () => {
  expect(parse({ project: "x", agents: [{ name: "a" }] }).warnings).toEqual([expect.stringContaining("project")]);
});

test("any value in any field is accepted or named", async () => {
  const key = fc.constantFrom(
    "name",
    "branch",
    "allowed_paths",
    "verification",
    "runtime",
    "agents",
    "tmux",
    "signal_root",
  );
  await fc.assert(
    fc.property(key, fc.jsonValue(), fc.boolean(), (field, value, inMember) => {
      const topology = inMember
        ? { agents: [{ name: "a", [field]: value }] }
        : { agents: [{ name: "a" }], [field]: value };
      try {
        expect(parse(topology).topology.agents).not.toBeEmpty();
      } catch (error) {
        expect(error).toBeInstanceOf(WtError);
        expect((error as Error).message).toContain(field);
      }
    }),
    { seed: 5, numRuns: 300 },
  );
});

test.each([
  [["src/"], ["src/ui/"], [], true],
  [["src/"], ["src/ui/"], ["src/ui/"], false],
  [["src/ui"], ["src/ui-kit"], [], false],
  [[], ["docs/"], [], true],
  [["src/"], ["src/**/*.ts"], [], true],
])("%j and %j, less %j, overlap: %p", (first, second, forbidden_paths, overlap) => {
  const agents = [
    { name: "a", allowed_paths: first, forbidden_paths },
    { name: "b", allowed_paths: second },
  ];
  expect(scopeWarnings(parse({ agents }).topology.agents, []).length > 0).toBe(overlap);
});

test("proposed areas never overlap, and are never too many", async () => {
  const part = fc.constantFrom("src", "test", "docs", "web", "api");
  const file = fc
    .tuple(fc.array(part, { maxLength: 3 }), fc.constantFrom("a.ts", "package.json"))
    .map((parts) => parts.flat().join("/"));
  await fc.assert(
    fc.property(fc.array(file, { minLength: 1 }), fc.integer({ min: 1, max: 4 }), (files, most) => {
      const areas = joinAreas(findAreas(files), [files, files, files.slice(1)], most);
      const folders = areas.flatMap((area) => area.folders);
      expect(areas.length).toBeLessThanOrEqual(most);
      for (const path of files)
        expect(folders.filter((folder) => path.startsWith(`${folder}/`)).length).toBeLessThan(2);
    }),
    { seed: 5 },
  );
  const files = ["src/cart/a.ts", "src/cart/b.ts", "src/pay/a.ts", "src/index.ts", "test/cart/a.ts"];
  expect(findAreas(files).map(({ folders }) => folders)).toEqual([["src/cart", "test/cart"], ["src/pay"]]);
});

test("a marked block is replaced, and comes out without a trace", async () => {
  const lines = fc.array(fc.oneof(fc.string(), fc.constant("see <!-- MWA:END --> here")));
  await fc.assert(
    fc.property(lines, fc.constantFrom("\n", "\r\n"), fc.string(), (own, ending, block) => {
      const text = own.map((line) => line + ending).join("");
      const once = withRootBlock(text, `${block}\n<!-- MWA:END -->`, "AGENTS.md");
      expect(withRootBlock(once, "new", "AGENTS.md")).toBe(withRootBlock(text, "new", "AGENTS.md"));
      expect(withRootBlock(once, null, "AGENTS.md")).toBe(text);
    }),
    { seed: 5 },
  );
  expect(() => withRootBlock("<!-- MWA:BEGIN -->\nMy own text\n", "new", "AGENTS.md")).toThrow("exactly one");
});
