import { expect, test } from "bun:test";
import { hasPlugin } from "../../src/runtimes/plugin-place.ts";
import { Lab } from "../support/lab.ts";

test.each([
  ['[[hooks]]\r\ncommand = "/opt/bin/wt hook kimi" # Coppice\r\n', true],
  ['# [[hooks]]\n# command = "/opt/bin/wt hook kimi"\n', false],
  ['model = "k2"\n', false],
])("hooks in the user's own settings count only where they would run: %p", async (text, isThere) => {
  await using lab = new Lab();
  lab.write("config.toml", text);
  process.env.KIMI_CODE_HOME = lab.path;
  lab.defer(() => delete process.env.KIMI_CODE_HOME);
  expect(hasPlugin("kimi")).toBe(isThere);
});
