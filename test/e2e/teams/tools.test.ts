import { expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { DIST, Lab, type Place } from "../../support/lab.ts";
import { setUpTeam } from "./fixtures.ts";

/** Calls the tools of a `wt mcp` that was started in `place`. An error comes back as its text. */
async function toolsIn({ lab, path }: Place) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: `${DIST}/wt`, args: ["mcp"], cwd: path, env: lab.env }));
  lab.defer(() => client.close());
  return async (name: string, input = {}) => {
    const { content, isError }: any = await client.callTool({ name, arguments: input });
    return isError ? content[0].text : JSON.parse(content[0].text);
  };
}

test("mail and memory work as tools, as whoever the server was started for", async () => {
  await using lab = new Lab();
  const team = await setUpTeam(lab);
  const [lead, web] = await Promise.all([team.repo, team.web].map(toolsIn));
  expect(await lead("SendMail", { to: "agent-wbe", topic: "x", body: "y" })).toContain("Did you mean agent-web?");
  const { id } = await (await toolsIn(lab.home))("SendMail", {
    repo: team.repo.path,
    to: "agent-web",
    topic: "Start",
    body: "With the cart.",
  });
  expect(await web("ReadMail")).toMatchObject([{ id, from: "coordinator", body: "With the cart." }]);
  await web("ReplyMail", { id, body: "On it." });
  await web("FinishMail", { id });
  expect(await lead("ListMail")).toMatchObject([{ from: "agent-web", topic: "Re: Start" }]);

  expect(await web("ProposeMemory", { topic: "x", body: "y", target: "../x" })).toContain("target");
  const good = await web("ProposeMemory", { topic: "SKU", body: "One thing we sell.", target: "glossary" });
  const bad = await web("ProposeMemory", { topic: "Tabs", body: "Never." });
  expect(await web("AcceptMemory", { id: good.id })).toContain("Only the coordinator");
  await lead("AcceptMemory", { id: good.id });
  await lead("RejectMemory", { id: bad.id });
  const { files, proposals } = await web("ReadMemory");
  expect([files.map(({ text }) => /One thing|Never/.test(text)), proposals]).toEqual([[false, false, true], []]);
});
