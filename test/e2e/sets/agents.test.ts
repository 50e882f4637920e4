import { expect, test } from "bun:test";
import { Lab } from "../../support/lab.ts";
import { orJust } from "../../support/short-form.ts";
import { AGENTS } from "../../support/steering.ts";
import { commit, withAgents } from "../autopilot/fixtures.ts";
import { land, wrapGit } from "../landing/fixtures.ts";
import { apiAndClient, outcomes } from "./fixtures.ts";

const inWeb = (line: string) => `(cd "$WT_SET_WEB_APP" && ${line})`;

test.each(orJust(AGENTS, 1))(
  "%s changes an API and its client; a failure in either lands neither, and a kill between the merges is finished",
  async (agent) => {
    await using lab = new Lab();
    const { api, web, bases } = await apiAndClient(lab);
    const { model, brief } = await withAgents(lab, api, {}, [web]);
    const before = await bases();
    const text = brief("rename", [
      `${commit("route.txt", "people")} && ${commit("notes.txt", "broken")} && ${inWeb(commit("client.txt", "people"))}`,
      `${commit("notes.txt")} && ${inWeb(commit("client.txt", "persons"))}`,
      inWeb(commit("client.txt", "people")),
    ]);
    const { set } = await api.json("new", "rename", "--also", "../web-app", "-a", agent, "-p", text);
    await web.json("wait", "rename");
    expect(JSON.stringify(model.requests[0].body)).toContain(`Its instructions: ${set[1].path}/AGENTS.md`);
    expect(await lab.tmux("list-sessions", "-F", "#{session_name}")).toBe("wt-api-rename");

    const first = await land(api, "rename");
    expect([first.code, outcomes(first.reports[0]), await bases()]).toEqual([3, ["blocked", "pending"], before]);
    await web.json("send", "rename", "Go on", "--wait");
    const second = await land(api, "rename");
    expect([second.code, outcomes(second.reports[0]), await bases()]).toEqual([3, ["pending", "blocked"], before]);

    await api.json("send", "rename", "Match the API", "--only", "--wait", "-r", web.path);
    expect(model.saw()).toContain(`This concerns only web-app, in ${set[1].path}`);
    wrapGit(lab, `case "$KILL $PWD $*" in yes*/web-app*--ff-only*) kill -9 $PPID; exit 1;; esac`);
    const argv = ["wt", "land", "rename", "--close"];
    const killed = await api.run(argv, { env: { KILL: "yes" } });
    expect([killed.code, api.read("route.txt"), web.read("client.txt")]).toEqual([137, "people\n", "users\n"]);
    expect(killed.stderr.match(/\S+: landed on/g)).toEqual(["api: landed on"]);
    expect(await web.json("list")).toMatchObject([
      { status: "ready", reason: expect.stringContaining("api (landed)") },
    ]);

    const [half] = await bases();
    expect(await api.ok(argv)).toMatch(/^Landed rename in api .*\nLanded rename in web-app /);
    expect([(await bases())[0], web.read("client.txt")]).toEqual([half, "people\n"]);
    expect([await api.json("list", "--all"), (await lab.run(["tmux", "list-sessions"])).stdout]).toEqual([[], ""]);
  },
);

test.each(orJust(["--land", "--fix"], 0))(
  "with %s the agent is told of the client that it left behind, and the set lands",
  async (flag) => {
    await using lab = new Lab();
    const { api, web } = await apiAndClient(lab);
    const { model, brief } = await withAgents(lab, api, {}, [web]);
    const text = brief("rename", [
      commit("route.txt", "people"),
      inWeb("echo people >client.txt"),
      inWeb(commit("client.txt", "people")),
    ]);
    await api.json("new", "rename", "--also", web.path, "-p", text, ...(flag === "--land" ? [flag] : ["-a", "codex"]));
    const { code, stdout, stderr } = await (flag === "--land"
      ? web.wt("wait", "rename", "--until", "landed", "--timeout", "120s")
      : web.wt("land", "rename", "--fix", "--close"));
    expect(code === 0 || stdout + stderr + (await api.wt("daemon", "logs")).stdout).toBe(true);
    expect([api.read("route.txt"), web.read("client.txt")]).toEqual(["people\n", "people\n"]);
    expect(model.saw("rename").match(/Fix: \w+|All of this is about [\w-]+/g)).toEqual([
      "Fix: check",
      "All of this is about web-app",
      "Fix: uncommitted",
      "All of this is about web-app",
    ]);
    expect(await api.json("list", "--all")).toEqual([]);
  },
);
