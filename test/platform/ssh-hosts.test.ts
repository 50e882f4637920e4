import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { namedHosts } from "../../src/platform/ssh-hosts.ts";
import { Lab } from "../support/lab.ts";

test("names come from Host and Match lines in any spelling, through globs, links and loops", async () => {
  await using lab = new Lab();
  const config = lab.write(
    "config",
    [
      `Include "${lab.file("conf d")}/*" ${lab.file("absent/*")} ${lab.file("linked")}`,
      "host=one two *.corp !three # four",
      "  ProxyCommand sh -c 'echo \"'",
      "  HostName five",
      'MATCH user me originalhost six,s* exec "test host seven"',
    ].join("\r\n"),
  );
  lab.write("conf d/b", `Host b\nInclude ${config}\n`);
  lab.write("conf d/a", '\tHost "a"\n');
  symlinkSync(lab.write("dotfiles/ssh", "Host c\n"), lab.file("linked"));
  expect(namedHosts(config).map(({ keyword, name, line }) => `${keyword} ${name} ${line}`)).toEqual([
    "host a 1",
    "host b 1",
    "host c 1",
    "host one 2",
    "host two 2",
    "match six 5",
  ]);
});

test("a Host line that does not parse is named", async () => {
  await using lab = new Lab();
  expect(() => namedHosts(lab.write("config", '# hosts\nHost "open\n'))).toThrow("config, line 2");
});
