import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { judge } from "../../src/landing/gate/gate.ts";
import { refusalOf } from "../../src/ui/admission.ts";
import { activityOf, needOf } from "../../src/ui/live/activity.ts";
import { summarizeGate } from "../../src/ui/live/reading.ts";
import { takeTurns } from "../../src/ui/live/turns.ts";
import { withoutFlags } from "../../src/ui/problem.ts";

const SECRET = "s3cret-s3cret";
const own = (host) => ({ host, origin: `http://${host}`, token: SECRET, opensPage: false });

test("a request passes on any loopback port, and no longer once its host, origin or token gains anything", async () => {
  const host = fc.tuple(fc.constantFrom("127.0.0.1", "localhost"), fc.nat(65_535)).map((parts) => parts.join(":"));
  const extra = fc.string({ unit: "grapheme", minLength: 1 });
  await fc.assert(
    fc.property(host, extra, fc.domain(), (host, extra, domain) => {
      const status = (knock) => refusalOf({ ...own(host), ...knock }, SECRET)?.status;
      expect(status({})).toBeUndefined();
      for (const token of [null, "", SECRET + extra, extra + SECRET.slice(1, -1)]) expect(status({ token })).toBe(401);
      for (const origin of [null, "null", `http://${host}${extra}`]) expect(status({ origin })).toBe(403);
      for (const other of [domain, `${domain}.${host}`, host.replace(":", `.${domain}:`)])
        expect(status(own(other))).toBe(403);
    }),
    { seed: 1 },
  );
});

test("every task with a cue is read before any without, and none is passed over for ever", async () => {
  const candidate = fc.record({
    cue: fc.constantFrom("own", "shared", null),
    quiet: fc.boolean(),
    hot: fc.boolean(),
    age: fc.nat(5000),
  });
  await fc.assert(
    fc.property(fc.array(candidate), (items) => {
      const { changed, doubtful } = takeTurns(items);
      expect(changed.map(({ cue }) => cue)).toEqual(items.flatMap(({ cue }) => cue ?? []).sort());
      expect(doubtful.filter(({ cue }) => cue)).toEqual([]);
      const neglected = { cue: null, quiet: true, hot: false, age: 86_400_000 };
      expect(takeTurns([...items, neglected]).doubtful[0]).toBe(neglected);
    }),
    { seed: 1 },
  );
});

const session = (state, since = "09:00") => ({ id: "s", runtime: "claude", state, since });
const job = (state) => ({ id: "job-1", agent: "lead", state, finished_at: "10:00" });

test.each([
  [[], [], null],
  [[session("exited"), session("idle")], [job("succeeded")], "idle"],
  [[session("idle")], [job("running")], "working"],
  [[session("working"), session("waiting")], [job("running")], "waiting"],

  [[], [job("cancelled")], null],
  [[], [job("queued"), job("failed")], "queued"],
  [[], [job("failed"), job("succeeded")], null],
  [[session("working", "11:00")], [job("failed")], "working"],
])("sessions and jobs add up to one activity (%#)", (sessions, jobs, activity) => {
  expect(activityOf({ sessions, jobs })).toBe(activity);
});

test.each([
  ["waiting", "claude is waiting for your answer", [], { job: null }],
  ["blocked", "job-1 failed: exit 1", [job("failed")], { job: "job-1" }],
  ["blocked", "job-1 cancelled: It was cancelled.", [job("cancelled")], null],
  ["blocked", "conflicts with main in a", [job("failed")], null],
  ["working", "claude is working", [job("failed")], null],
])("a task that is %s (%s) needs a person only if it waits or its job went wrong", (status, reason, jobs, need) => {
  expect(needOf({ status, reason, since: "09:00" }, { sessions: [], jobs })).toEqual(
    need && { text: reason, since: "09:00", ...need },
  );
});

const FACTS = {
  head: "h",
  base: "main",
  requiredReviews: 0,
  behind: 0,
  route: "local",
  checksRequired: false,
  atWork: [],
  authors: [],
  reviews: [],
  dirtyFiles: [],
  scopeViolations: [],
  conflicts: [],
  checks: [],
  holds: [],
};
const checks = (state) => ({ checks: [{ name: "test", commit: "h", state, output: "" }] });

test.each([
  [checks("pending"), false],
  [{ dirtyFiles: ["a"] }, true],
  [{ dirtyFiles: ["a"], conflicts: ["b"] }, false],
])("a task is unfinished when uncommitted files alone block it (%#)", (facts, unfinished) => {
  expect(summarizeGate(judge({ ...FACTS, ...facts }))).toEqual({ unfinished });
});

test.each([
  ["Commit and land it again, or land it with --dismiss-review.", "Commit and land it again."],
  ["Choose another name, or work on it with --branch wt/a", "Choose another name."],
  ['Give it one with --verify <command>, or put "verify" in .wt.jsonc.', 'Put "verify" in .wt.jsonc.'],
  ["End that first. For an idle agent, --close does.", "End that first."],
  ["Ask for one: gh pr edit 1 --add-reviewer <login>", "Ask for one: gh pr edit 1 --add-reviewer <login>"],
  ["Wait, or run: wt run a --agent claude", "Wait, or run: wt run a --agent claude"],
])("advice loses its flags, and keeps the rest: %s", (advice, rest) => {
  expect(withoutFlags(advice)).toBe(rest);
});
