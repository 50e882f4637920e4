// What `wt team up` and `wt team watch` share.
import { validate } from "../../../platform/validate.ts";
import { NOTIFY_MODES, SessionName } from "../../../teams/topology/schema.ts";

export const tmuxFlags = {
  session: { type: "string", valueHint: "name", description: "The tmux session" },
  mode: {
    type: "string",
    options: NOTIFY_MODES,
    description: "How new mail is announced (default: as configured, else display)",
  },
} as const;

export const NO_TMUX =
  "tmux is not installed. The team works without it: start each member with wt run NAME, and use wt mail.";

export function sessionFrom(flag: string | undefined): string | undefined {
  return flag === undefined ? undefined : validate(SessionName, flag, "--session");
}
