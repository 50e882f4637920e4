import { expect, test } from "bun:test";
import { CHECKOUT, Lab } from "../support/lab.ts";

test("a slow reader of a non-blocking pipe gets every byte", async () => {
  await using lab = new Lab();
  // Opening process.stdout is what makes the pipe non-blocking.
  const source = `import { write } from "${CHECKOUT}/src/cli/kit/output.ts"; process.stdout; write(1, "é".repeat(1e6));`;
  const count = await lab.ok([
    "sh",
    "-c",
    '"$0" "$1" | (sleep 0.5; wc -c)',
    process.execPath,
    lab.write("a.ts", source),
  ]);
  expect(Number(count)).toBe(2e6);
});

test("an answer that cannot be written is a failure, and a remark or a reader that has left is not", async () => {
  await using lab = new Lab();
  const repo = await lab.repo();
  (await repo.task("work")).write("draft.txt", "d");
  const shell = (line) => repo.run(["sh", "-c", line]);
  for (const command of ["wt diff work", "wt list --json", "wt path work", "wt -h", "github-guard --version"]) {
    expect(await shell(`${command} 1</dev/null`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("The output could not be written"),
    });
  }
  expect((await shell("wt restore 2</dev/null")).code).toBe(0);
  expect((await shell("wt rm work 2</dev/null")).code).toBe(3);
  const gone = "mkfifo ../pipe; : <../pipe & exec >../pipe; wait; wt list";
  expect(await shell(gone)).toMatchObject({ code: 0, stderr: "" });
});
