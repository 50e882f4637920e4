import * as v from "valibot";
import { HOST_ALIAS } from "../platform/ssh-alias.ts";
import { validate } from "../platform/validate.ts";
import { readSettings } from "../settings/settings.ts";

const Alias = v.pipe(v.string(), v.regex(HOST_ALIAS, "expected an ssh alias, such as vm1"));

const RowSettings = v.object({
  rows: v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(["auto", "cmux", "tmux"])), "auto"),
  /** Set on a VM: the ssh alias that the person's own machine knows it by. */
  host: v.optional(Alias),
});

export function rowSettings(): v.InferOutput<typeof RowSettings> {
  const settings = readSettings(RowSettings);
  const { WT_HOST, SSH_CONNECTION } = process.env;
  if (WT_HOST) return { ...settings, host: validate(Alias, WT_HOST, "WT_HOST") };
  // A Mac that serves as a host is still someone's own machine when they sit at it.
  return process.platform === "darwin" && !SSH_CONNECTION ? { rows: settings.rows } : settings;
}
