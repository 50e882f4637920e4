// Sends `wt hook` the events that an agent would. The test's own process counts as the agent's.
import type { Place } from "./lab.ts";

export function payload(place: Place, event: string, fields: object = {}) {
  return JSON.stringify({ hook_event_name: event, session_id: "s1", cwd: place.path, ...fields });
}

export const shellCall = (command: string) => ({ tool_name: "Bash", tool_input: { command } });

/** Returns the parsed reply, or null for none. */
export async function sendHook(place: Place, runtime: string, event: string, fields: object = {}, env = {}) {
  const reply = await place.ok(["wt", "hook", runtime], { input: payload(place, event, fields), env });
  return JSON.parse(reply || "null");
}
