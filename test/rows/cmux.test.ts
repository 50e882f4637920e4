import { expect, test } from "bun:test";
import { isRowOf } from "../../src/rows/cmux/identity.ts";
import { addressFrom } from "../../src/rows/cmux/vm-session.ts";

const here = { host: null, repo: { slug: "shop", root: "/shop" }, name: "fix", path: "/shop/.worktrees/fix" };
const onVm = { ...here, host: "vm" };

test.each([
  ["fix", "@local · shop", null, here],
  ["shop:fix", "", null, here],
  ["fix", "@vm · shop", "vm", onVm],
  ["shop:fix", "@vm", "vm", onVm],
  ["fix", "@local · blog", null, null],
  ["fix-2", "@local · shop", null, null],
  ["fix", "", null, null],
  ["fix", "@vm · shop", "other", null],
  ["fix", "@vm · shop", null, null],
  ["fix", "@local · shop", "vm", null],
])("the row %p, described %p and connected to %p", (title, description, destination, owner) => {
  const row = { id: "1", title, description, pinned: false, remote: { enabled: destination !== null, destination } };
  expect([here, onVm].filter((key) => isRowOf(row, key))).toEqual(owner ? [owner] : []);
});

test.each([
  ["CMUX_TUI_SOCKET=/new", "/new", "/new"],
  ["CMUX_TUI_SOCKET=", undefined, undefined],
  ["OTHER=1", "/pane", "/pane"],
  ["-CMUX_TUI_SOCKET", "/pane", undefined],
])("a session that holds %p", (line, forRequest, forStatus) => {
  const socket = (purpose) => addressFrom(`A=b\n${line}\n`, { CMUX_TUI_SOCKET: "/pane" }, purpose).CMUX_TUI_SOCKET;
  expect([socket("request"), socket("status")]).toEqual([forRequest, forStatus]);
});
