// What `wt doctor` asks about cmux.
import * as v from "valibot";
import { asWtError } from "../../platform/errors.ts";
import { parseJsonc } from "../../platform/jsonc.ts";
import { run } from "../../platform/process.ts";
import { validate } from "../../platform/validate.ts";
import { rowSettings } from "../settings.ts";
import { cmux, cmuxJson, findCmux } from "./cli.ts";
import { RELAY_RULE, relayRuleState } from "./config.ts";
import { findCmuxTui } from "./relay.ts";

/** A `warning` is a state that the user may have chosen. */
export type CmuxCheck = { name: string; status: "ok" | "warning" | "failed"; message: string; repair: string | null };

const NEEDED_METHODS = [
  ...["list", "create", "action", "close", "select"].map((verb) => `workspace.${verb}`),
  "notification.list",
  "notification.dismiss",
  "system.top",
  "surface.read_text",
];

/** The providers, in cmux's own words, whose state its rows show. */
const HOOKED_AGENTS = ["claude", "codex"];

const Capabilities = v.object({ methods: v.array(v.string()) });
const HookStatus = v.object({ providers: v.array(v.object({ provider: v.string(), state: v.string() })) });

/** None on a machine that has no cmux. Never throws. */
export async function cmuxChecks(): Promise<CmuxCheck[]> {
  const tui = findCmuxTui();
  if (rowSettings().host) return tui ? [await check("cmux status hooks", () => checkStatusHooks(tui))] : [];
  return findCmux() ? [await check("cmux", checkApp), await check("cmux relay", checkRelayRule)] : [];
}

type Finding = Omit<CmuxCheck, "name">;

async function check(name: string, look: () => Finding | Promise<Finding>): Promise<CmuxCheck> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    const { message, details } = asWtError(error);
    const unreachable = details.code === "cmux-refused" || details.code === "cmux-not-running";
    return { name, status: unreachable ? "warning" : "failed", message, repair: details.next };
  }
}

async function checkApp(): Promise<Finding> {
  const version = /^cmux \S+/.exec(await cmux(["version"]))?.[0] ?? "cmux";
  const { methods } = await cmuxJson(Capabilities, ["capabilities"]);
  const missing = NEEDED_METHODS.filter((method) => !methods.includes(method));
  return missing.length === 0
    ? { status: "ok", message: version, repair: null }
    : { status: "failed", message: `${version} lacks ${missing.join(", ")}`, repair: "Update cmux to 0.65 or later." };
}

function checkRelayRule(): Finding {
  const state = relayRuleState();
  if (state === "enabled") return { status: "ok", message: "requests from VMs reach cmux-hook", repair: null };
  return state === "disabled"
    ? { status: "warning", message: "its rule is switched off", repair: `cmux automation enable ${RELAY_RULE}` }
    : { status: "failed", message: "its automation rule is missing", repair: "wt doctor --fix" };
}

async function checkStatusHooks(program: string): Promise<Finding> {
  const { stdout } = await run([program, "--json", "agent", "hook", "status", ...HOOKED_AGENTS], {
    timeoutMs: 10_000,
  });
  const { providers } = validate(HookStatus, parseJsonc(stdout, "cmux-tui's answer"), "cmux-tui's answer");
  const lacking = providers.filter(({ state }) => state !== "installed").map(({ provider }) => provider);
  if (lacking.length === 0) return { status: "ok", message: "installed", repair: null };
  const repair = `cmux-tui agent hook install ${HOOKED_AGENTS.join(" ")}`;
  return { status: "warning", message: `not installed for ${lacking.join(" and ")}`, repair };
}
