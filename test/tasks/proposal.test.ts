import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { MANAGERS } from "../../src/tasks/dependencies/managers.ts";
import { propose } from "../../src/tasks/prepare/proposal.ts";

const proposed = (files: Record<string, string>, ignored: string[] = []) =>
  propose({ tracked: Object.keys(files), ignored, read: (path) => files[path] });
const manifest = (more = {}) => JSON.stringify({ dependencies: {}, scripts: { test: "mocha" }, ...more });
const node = { "package.json": manifest() };

test.each<[Record<string, string>, string[], string[]]>([
  [{ ...node, "package-lock.json": "" }, ["npm ci"], ["npm test"]],
  [node, ["npm install --no-package-lock"], ["npm test"]],
  [{ ...node, "pnpm-lock.yaml": "", "package-lock.json": "" }, ["pnpm install --frozen-lockfile"], ["pnpm test"]],
  [
    { "package.json": manifest({ packageManager: "npm@11" }), "yarn.lock": "", "package-lock.json": "" },
    ["npm ci"],
    ["npm test"],
  ],
  [{ ...node, "yarn.lock": "# yarn lockfile v1" }, ["yarn install --frozen-lockfile"], ["yarn test"]],
  [{ ...node, "yarn.lock": "# x\r\n__metadata:\r\n" }, ["yarn install --immutable"], ["yarn test"]],
  [{ ...node, "bun.lock": "" }, ["bun install --frozen-lockfile"], ["bun run test"]],
  [{ "package.json": "{}", "bun.lockb": "", "a.test.ts": "" }, ["bun install --frozen-lockfile"], ["bun test"]],
  [{ "uv.lock": 'name = "pytest"\r\nname = "ruff-lsp"' }, ["uv sync --locked"], ["uv run pytest"]],
  [{ "Cargo.lock": "", "fuzz/Cargo.lock": "" }, ["cargo fetch --locked"], ["cargo test --locked"]],
  [{ "go.mod": "", "go.sum": "" }, ["go mod download"], ["go vet ./...", "go test ./..."]],
  [
    { "package.json": JSON.stringify({ scripts: { lint: "eslint --fix .", typecheck: "tsc", test: "jest --watch" } }) },
    [],
    ["npm run typecheck"],
  ],
  [{ "package.json": JSON.stringify({ scripts: { test: "jest --watchAll=false" } }) }, [], ["npm test"]],
  [{ "package.json": "[]", "test/fixtures/go.mod": "", "examples/Cargo.lock": "" }, [], []],
  [
    { "my web/package.json": manifest(), "my web/package-lock.json": "", "package.json": "{}" },
    ["npm ci"],
    ["cd './my web' && npm test"],
  ],
  [{ ...node, "package-lock.json": "", "packages/a/package.json": manifest() }, ["npm ci"], ["npm test"]],
])("%j", (files, installs, checks) => {
  const { dependencies, verify } = proposed(files);
  expect([dependencies.map(({ install }) => install), verify]).toEqual([installs, checks]);
});

test("only local settings are included", () => {
  const wanted = [".env", "api/.env.local", ".npmrc"];
  expect(proposed({}, [...wanted, "debug.log", ".DS_Store", ".environment"]).include).toEqual(wanted);
});

test("whatever the manifests hold, each lock file is tracked, and no folder gets two installs into node_modules", async () => {
  const paths = ["", "web/", "web/ui/"].flatMap((folder) =>
    MANAGERS.flatMap(({ locks }) => locks.map((lock) => folder + lock)),
  );
  await fc.assert(
    fc.property(fc.subarray(paths), fc.oneof(fc.json(), fc.constant(manifest())), (tracked, text) => {
      const locks = propose({ tracked, ignored: [], read: () => text }).dependencies.map(({ lock }) => lock);
      const folders = locks
        .filter((lock) => !/(uv\.lock|Cargo\.lock|go\.\w+)$/.test(lock))
        .map((lock) => lock.replace(/[^/]*$/, ""));
      expect([locks.filter((lock) => !tracked.includes(lock)), folders]).toEqual([[], [...new Set(folders)]]);
    }),
    { seed: 18 },
  );
});
