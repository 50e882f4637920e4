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
