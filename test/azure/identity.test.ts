import { expect, onTestFinished, test } from "bun:test";
import { userInfo } from "node:os";
import { identityForConfig } from "../../src/azure/ssh/identity.ts";

test("a key is written with ~ only when ssh would expand that to HOME", () => {
  const { HOME } = process.env;
  onTestFinished(() => void Object.assign(process.env, { HOME }));
  expect(identityForConfig(`${HOME}/.ssh/key`)).toBe(`${HOME}/.ssh/key`);
  process.env.HOME = userInfo().homedir;
  expect(identityForConfig(`${process.env.HOME}/.ssh/key`)).toBe("~/.ssh/key");
});

test.each(["/keys/a\nForwardAgent yes", `/keys/\${USER}`])("a key at %j is refused", (path) => {
  expect(() => identityForConfig(path)).toThrow("cannot name the file");
});
