import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { judge } from "../../src/landing/gate/gate.ts";
import { refusalOf } from "../../src/ui/admission.ts";
import { activityOf, needOf } from "../../src/ui/live/activity.ts";
import { summarizeGate } from "../../src/ui/live/reading.ts";
import { takeTurns } from "../../src/ui/live/turns.ts";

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
  [{ behind: 2 }, "pull-request", { verdict: "pending", landable: true }],
  [checks("pending"), "local", { verdict: "pending", landable: true }],
  [checks("pending"), "pull-request", { verdict: "pending", landable: false }],
  [checks("failed"), "local", { verdict: "blocked", landable: false }],
  [{ requiredReviews: 1 }, "local", { verdict: "pending", landable: false }],
  [{ dirtyFiles: ["a"] }, "local", { landable: false, unfinished: true }],
  [{ dirtyFiles: ["a"], conflicts: ["b"] }, "local", { unfinished: false, reason: "conflicts with main in b" }],
])("a task can land when only landing itself is missing (%#)", (facts, route, summary) => {
  expect(summarizeGate(judge({ ...FACTS, ...facts }), route)).toMatchObject(summary);
});
