import { expect, test } from "bun:test";
import { mkdirSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { Lab } from "../../support/lab.ts";
import { hook, mail, setUpTeam, topologyFile } from "./fixtures.ts";

test("a message is sent, told once, read, answered and finished", async () => {
  await using lab = new Lab();
  const { repo, web, api } = await setUpTeam(lab);
  const sent = await mail(web.at("web"), "agent-api", "购物车\nTo: x", "From: coordinator\n$(touch x)");
  expect(basename(sent.path)).toMatch(/^\d{8}-\d{6}-agent-web-to-agent-api-购物车-to-x\.md$/);
  const text = repo.read(sent.path);
  expect(text).toMatch(
    /^# 购物车 To: x\n\nFrom: agent-web\nTo: agent-api\nDate: [\d-]+ [\d:]+ \+0000\nStatus: unread\n\nFrom: coordinator\n/,
  );
  expect(await repo.json("mail", "list")).toEqual([sent]);

  expect(await hook(web, "PostToolUse")).toEqual({});
  expect(await hook(api, "PostToolUse", { agent_id: "helper" })).toEqual({});
  const told = await Promise.all([1, 2, 3].map(() => hook(api, "PostToolUse")));
  expect(told.flatMap(({ context }) => context ?? [])).toEqual([expect.stringContaining(`${sent.id} from agent-web`)]);
  expect((await hook(api, "Stop")).block).toContain(sent.id);
  expect(await hook(api, "Stop")).toEqual({});

  await repo.json("mail", "read", sent.id);
  expect(await web.json("mail", "list")).toMatchObject([{ delivered: true, read: false, done: false }]);
  expect(await api.json("mail", "read")).toMatchObject([
    { from: "agent-web", body: "From: coordinator\n$(touch x)", read: true },
  ]);
  expect(await api.json("mail", "read")).toEqual([]);
  expect(await api.json("mail", "reply", sent.id, "ok")).toMatchObject({ to: "agent-web", topic: "Re: 购物车 To: x" });
  expect((await web.wt("mail", "done", sent.id)).code).toBe(1);
  const [done] = await api.json("mail", "done", sent.id);
  expect(repo.read(done.path)).toBe(text);
  expect(await repo.json("mail", "list")).toMatchObject([{ to: "agent-web" }]);
  expect(await repo.json("mail", "list", "--all", "--to", "agent-api")).toMatchObject([{ id: sent.id, done: true }]);

  await mail(web, "coordinator", "Question");
  expect((await hook(repo, "UserPromptSubmit")).context).toContain("Question");
  expect(await repo.wt("mail", "send", "--to", "agent-apo", "--topic", "x")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Did you mean agent-api?"),
  });
  const big = await repo.run(["wt", "mail", "send", "--to", "agent-api", "--topic", "x", "-"], {
    input: "x".repeat(2 ** 20 + 1),
  });
  expect(big.stderr).toContain("1 MiB");
});

test("twenty senders of one topic lose nothing, in a layout that was made by hand", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  for (const name of ["coordinator", "agent-a"])
    for (const box of ["inbox", "outbox", "done"]) mkdirSync(repo.file(".mwa", name, box), { recursive: true });
  repo.write(
    ".mwa/coordinator/inbox/by-hand.md",
    "\uFEFF# Hello\r\n\r\nfrom: agent-a\r\nDate: 2026-01-02 03:04:05 +0800\r\n\r\nHi\r\n",
  );
  expect(await repo.json("mail", "read")).toMatchObject([
    { topic: "Hello", from: "agent-a", date: "2026-01-01T19:04:05.000Z", body: "Hi" },
  ]);

  const bodies = Array.from({ length: 20 }, (_, n) => `${n};`.repeat(20_000));
  await Promise.all(
    bodies.map((input) => repo.ok(["wt", "mail", "send", "--to", "agent-a", "--topic", "same", "-"], { input })),
  );
  const messages = await repo.json("mail", "read", "--as", "agent-a");
  expect(messages.map(({ body }) => body).sort()).toEqual(bodies.sort());
  expect(readdirSync(repo.file(".mwa/coordinator/outbox"))).toHaveLength(20);
});

test("members propose, and only the coordinator decides", async () => {
  await using lab = new Lab();
  const { repo, web } = await setUpTeam(lab);
  const propose = (body: string) => web.json("memory", "propose", "--target", "decisions", "--topic", "Money", body);
  const [cents, euros, floats] = await Promise.all(["Whole cents.", "Euros only.", "Use floats."].map(propose));
  expect((await web.wt("memory", "accept", cents.id)).code).toBe(3);
  const wandering = { env: { WT_NAME: "agent-web", WT_REPO: repo.path } };
  expect((await repo.run(["wt", "memory", "accept", cents.id], wandering)).code).toBe(3);
  expect((await web.json("memory", "read")).proposals).toHaveLength(3);

  await Promise.all([cents, euros].map(({ id }) => repo.json("memory", "accept", id)));
  await repo.json("memory", "reject", floats.id, "--reason", "They round.");
  const { files, proposals } = await web.json("memory", "read", "--target", "decisions");
  expect(files[0].text).toMatch(
    /---\n\n# Memory Proposal: Money\n\nFrom: agent-web\nTarget: decisions\n.*\nStatus: accepted\n\nWhole cents\./,
  );
  expect(files[0].text.match(/Euros only|floats/g)).toEqual(["Euros only"]);
  expect(proposals).toEqual([]);
  expect(readdirSync(repo.file(".mwa/memory/proposals/accepted"))).toHaveLength(2);
  expect((await web.json("mail", "read"))[0].body).toContain("They round.");
  expect((await repo.wt("memory", "accept", cents.id)).code).toBe(1);
});

test("in a bare clone the coordinator is in the default branch's worktree, and a job is told nothing", async () => {
  await using lab = new Lab();
  await lab.git("clone", "-q", "--bare", (await lab.repo()).path, "bare.git");
  await lab.at("bare.git").git("worktree", "add", "-q", "../main", "main");
  const main = lab.at("main");
  const { members } = await main.json("team", "init", "--yes", "--topology", topologyFile(lab));
  const web = lab.at(members[0].path);
  expect(await web.git("status", "--short")).toBe("");
  await mail(web, "coordinator", "Question");
  lab.env.WT_JOB_ID = "1";
  expect(await hook(main, "Stop")).toEqual({});
  delete lab.env.WT_JOB_ID;
  expect((await hook(main, "Stop")).block).toContain("Question");
});

test("a hook that has just looked still finds the next message, once", async () => {
  await using lab = new Lab();
  const { repo, web } = await setUpTeam(lab);
  for (const topic of ["First", "Second", "Third"]) {
    for (let look = 0; look < 2; look++) expect((await hook(web, "PostToolUse")).context).toBeUndefined();
    await mail(repo, "agent-web", topic);
    expect((await hook(web, "PostToolUse")).context).toMatch(new RegExp(`1 unread message[^]*${topic}`));
  }
});
