import { expect, test } from "bun:test";
import { inspectProcess } from "../../src/platform/process-identity.ts";
import { runSupervised } from "../../src/platform/supervised.ts";
import { Lab, until } from "../support/lab.ts";

const sh = (line: string) => ["sh", "-c", line];

test("input reaches the program whole, and only the end of its output is kept", async () => {
  await using lab = new Lab();
  const input = `first\n${"x".repeat(900_000)}`;
  const result = await runSupervised(sh("cat > got; seq 200000; echo oops >&2; exit 4"), {
    cwd: lab.path,
    input,
    keepBytes: 14,
  });
  expect(result).toMatchObject({ code: 4, ended: "exit", stdout: "199999\n200000\n", stderr: "oops\n" });
  expect(lab.read("got")).toBe(input);
  expect(await runSupervised(sh("echo unread"), { cwd: lab.path, input })).toMatchObject({ code: 0 });
  expect(await runSupervised(["no-such-program"], { cwd: lab.path })).toMatchObject({ code: 127 });
});

test("cancelling ends children that left the group, lost their parent or ignore SIGTERM", async () => {
  await using lab = new Lab();
  const controller = new AbortController();
  const detach = "perl -MPOSIX -e 'setsid; exec @ARGV' sleep 600";
  const script = `${detach} & echo $! >> pids; (${detach} & echo $! >> pids); trap '' TERM; echo $$ >> pids; touch ready; sleep 600`;
  const running = runSupervised(sh(script), { cwd: lab.path, signal: controller.signal });
  await until("the children", () => lab.exists("ready"));
  controller.abort();
  expect((await running).ended).toBe("cancel");
  expect(lab.read("pids").trim().split("\n").map(Number).map(inspectProcess)).toEqual([null, null, null]);
});

test("a timeout ends the program, and a child left behind does not hold up the answer", async () => {
  await using lab = new Lab();
  expect((await runSupervised(sh("sleep 600"), { cwd: lab.path, timeoutMs: 50 })).ended).toBe("timeout");
  const { stdout, ended } = await runSupervised(sh("sleep 600 & echo $!"), { cwd: lab.path });
  expect(ended).toBe("exit");
  await until("the child to end", () => inspectProcess(Number(stdout)) === null);
});

test("the program never starts when its start cannot be recorded", async () => {
  await using lab = new Lab();
  const onStart = () => {
    throw new Error("disk full");
  };
  await expect(runSupervised(sh("touch ran"), { cwd: lab.path, onStart })).rejects.toThrow("disk full");
  expect(lab.exists("ran")).toBe(false);
});

test("through one pipe, the output is whole and in order, and the exit code is the program's", async () => {
  await using lab = new Lab();
  const piped = (line, more = {}) => runSupervised(sh(line), { cwd: lab.path, onePipe: true, ...more });
  expect(await piped("cat; echo b > /dev/stderr; echo c; exit 4", { input: "a\n" })).toMatchObject({
    code: 4,
    output: "a\nb\nc\n",
  });
  expect(await piped("seq 200000", { keepBytes: 7 })).toMatchObject({
    code: 0,
    stdout: "200000\n",
    output: "[earlier output left out]\n200000\n",
  });
  expect((await piped("kill -9 $$")).code).toBe(137);
  expect((await runSupervised(sh("kill -9 $$"), { cwd: lab.path })).code).toBe(137);
  expect((await piped("sleep 600", { timeoutMs: 50 })).ended).toBe("timeout");
  const { output, code } = await piped("sleep 600 & echo $!");
  expect(code).toBe(0);
  await until("the child to end", () => inspectProcess(Number(output)) === null);
});
