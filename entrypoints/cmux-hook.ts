import { VERSION } from "../src/platform/version.ts";
import { handleEvent } from "../src/remote/relay/event.ts";

const [flag] = process.argv.slice(2);

// It exits 0 whatever happens: cmux has no use for a failure.
if (flag === "--event") await handleEvent(process.env.CMUX_AUTOMATION_EVENT_JSON);
else if (flag === "--version") console.log(`cmux-hook ${VERSION}`);
else console.error("cmux-hook carries out the requests of wt on a VM. cmux runs it, as: cmux-hook --event");
