import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { judgeRelayed, type RelayFacts } from "../../src/remote/relay/verdict.ts";
import { REQUEST_KINDS } from "../../src/rows/cmux/relay.ts";

const remote = { enabled: true, destination: "vm", backend: "cmux-tui" };
const sender = { id: "1", title: "fix", description: "@vm · shop", pinned: false, remote };
const fields = { host: "vm", path: "/home/u/shop", repo: "/home/u/shop", task: "fix" };

function judge(kind: RelayFacts["kind"], changes: object = {}, facts: Partial<RelayFacts> = {}) {
  const body = JSON.stringify({ ...fields, ...changes });
  return judgeRelayed({ kind, body, sender, aliases: ["vm", "other"], ...facts });
}

test.each([...REQUEST_KINDS])("%s is judged by its row, its host and its path", (kind) => {
  expect(judge(kind)).toMatchObject({ outcome: "act", host: "vm", request: { kind } });
  expect(judge(kind, {}, { sender: { ...sender, remote: null } })).toEqual({ outcome: "ignore" });
  const paths = [
    "shop",
    "/",
    "/a/",
    "/a//b",
    "/a/../b",
    "/a/..",
    "/a\nb",
    "/a'",
    '/a"',
    "/a`",
    "/$a",
    "/a\\",
    "/a;b",
    1,
  ];
  const refused = [
    judge(kind, {}, { sender: undefined }),
    judge(kind, {}, { sender: { ...sender, remote: { ...remote, backend: null } } }),
    judge(kind, {}, { aliases: ["other"] }),
    judge(kind, {}, { body: "{" }),
    ...["other", "-vm", "vm\n", "u@vm", undefined].map((host) => judge(kind, { host })),
    ...paths.map((path) => judge(kind, { path, repo: path })),
  ];
  expect(refused.filter(({ outcome }) => outcome !== "refuse")).toEqual([]);
  expect(judge(kind, { path: "/a b/..c/é", repo: "/a b/..c/shop" }).outcome).toBe("act");
});

test("a task must be well named, and only its own row may ask to be closed", () => {
  for (const task of ["", "Fix", "-x", "a b", "x".repeat(64)])
    expect(judge("wt-attach", { task }).outcome).toBe("refuse");
  expect(judge("wt-attach", { task: "another" }).outcome).toBe("act");
  expect(judge("wt-close", { task: "another" }).outcome).toBe("refuse");
  expect(judge("wt-close", { repo: "/home/u/blog" }).outcome).toBe("refuse");
});

test("whatever it says, a request acts on no host but its row's", async () => {
  const name = fc.oneof(fc.constantFrom("vm", "other", "VM"), fc.string());
  await fc.assert(
    fc.property(fc.constantFrom(...REQUEST_KINDS), name, name, (kind, host, destination) => {
      const from = { ...sender, description: `@${host} · shop`, remote: { ...remote, destination } };
      const verdict = judge(kind, { host }, { sender: from });
      const allowed = host === destination && ["vm", "other"].includes(host);
      expect(verdict).toMatchObject(allowed ? { outcome: "act", host: destination } : { outcome: "refuse" });
    }),
  );
});
