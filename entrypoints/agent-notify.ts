import { notify } from "../src/notify/notify.ts";
import { VERSION } from "../src/platform/version.ts";

if (process.argv[2] === "--version") console.log(`agent-notify ${VERSION}`);
else
  await notify(
    async (session, cwd) => (await import("../src/sessions/place-name.ts")).placeName(session, cwd),
    process.argv[2],
  );
process.exit(0);
