import { type Headless, POLICIES } from "../runtime.ts";

/** The session is a command line. Nothing confines it: its policy only decides which jobs it is given. */
export const shell: Headless = {
  policies: POLICIES,
  login: null,
  command: ({ prompt, session }) => ({ argv: ["/bin/sh", "-c", session ?? ""], input: prompt }),
  diagnose: () => "runtime-error",
  resolveSession: (command) => command,
};
