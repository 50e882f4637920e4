import { expect, test } from "bun:test";
import { realpathSync } from "node:fs";
import { isSameProcess } from "../../src/platform/process-identity.ts";
import { macOs } from "../../src/platform/system/macos.ts";
import { Lab } from "../support/lab.ts";

/** Written by hand in the layout of Apple's ps, which pads the date and the name. No Mac produced it. */
const TABLE = `    1     0     1 Ss   Mon Mar  2 08:00:01 2026     launchd         
  812   640   812 S+   Tue Mar 10 09:15:42 2026     2.1.358         
  813   812   812 Z+   Tue Mar 10 09:15:43 2026     git             
99901     1 99901 U    Tue Mar 10 09:16:00 2026     Code Helper (GPU
`;

const script = (lab: Lab, body: string) => lab.write(crypto.randomUUID(), `#!/bin/sh\n${body}\n`, 0o755);

test("a table in Apple's layout is read, without its zombies", async () => {
  await using lab = new Lab();
  expect(macOs(script(lab, `printf %s '${TABLE}'`), "lsof").list()).toEqual([
    { pid: 1, parent: 0, group: 1, started: "Mon Mar  2 08:00:01 2026", name: "launchd" },
    { pid: 812, parent: 640, group: 812, started: "Tue Mar 10 09:15:42 2026", name: "2.1.358" },
    { pid: 99901, parent: 1, group: 99901, started: "Tue Mar 10 09:16:00 2026", name: "Code Helper (GPU" },
  ]);
  const withVariables = script(lab, "echo '  7 sh A=1 MARK=x'; echo '  8 sh MARK=xy B=2'; echo '  9 sh MARK=x B=2'");
  expect(macOs(withVariables, "lsof").withVariable("MARK=x")).toEqual([7, 9]);
});

test("a ps that is refused, fails or stalls says nothing of a living process, and a dead one is still known", async () => {
  await using lab = new Lab();
  const dead = lab.spawn(["true"]);
  await dead.exited;
  const stalling = script(lab, `echo >> ${lab.file("asked")}; trap '' TERM; exec /bin/sleep 600`);
  for (const program of [lab.write("refused", "", 0o644), lab.file("none"), script(lab, "exit 1"), stalling]) {
    const mac = macOs(program, lab.file("none"));
    const answers = [mac.inspect(process.pid), mac.list(), mac.commandLine(process.pid), mac.isInUse(lab.path)];
    expect(answers).toEqual([null, null, null, null]);
    expect(mac.inspect(dead.pid)).toBe("ended");
  }
  expect(lab.read("asked")).toBe("\n");
});

test("the real lsof finds who works in a folder, whatever its name", async () => {
  await using lab = new Lab();
  lab.write("café\t$x/deep/file", "");
  const folder = realpathSync(lab.file("café\t$x"));
  const { pid } = lab.spawn(["sleep", "600"], { cwd: `${folder}/deep` });
  const mac = macOs("/bin/ps", "lsof");
  expect(mac.workingIn(folder)).toMatchObject([{ pid, name: "sleep" }]);
  expect([mac.isInUse(folder), mac.isInUse(lab.bin.path)]).toEqual([true, false]);
});

test("a process that could not be inspected is told from a later one with its id", () => {
  const seen = { pid: 7, started: `by-${Date.UTC(2026, 2, 10, 9, 15, 42, 500)}` };
  expect(isSameProcess(seen, { pid: 7, started: "Tue Mar 10 09:15:42 2026" })).toBe(true);
  expect(isSameProcess(seen, { pid: 7, started: "Tue Mar 10 09:15:43 2026" })).toBe(false);
});
