// Runs `wt` from its source with `process.platform` set to darwin. This machine's ps and lsof answer in a Mac's place.
import { shellLine } from "../../../src/platform/shell-quote.ts";
import { CHECKOUT, type Lab } from "../lab.ts";

/** Makes the program `mac-wt`. With `MAC_PS` set, that file is started in place of /bin/ps. */
export function installMacWt(lab: Lab) {
  const flags = ["--define", 'process.platform="darwin"', "--preload", `${import.meta.dir}/preload.ts`];
  const line = shellLine([process.execPath, ...flags, `${CHECKOUT}/entrypoints/wt.ts`]);
  lab.bin.write("mac-wt", `#!/bin/sh\nexec ${line} "$@"\n`, 0o755);
  // As under Seatbelt, the attempt to start it fails.
  return { refusingPs: { MAC_PS: lab.write("refused-ps", "", 0o644) } };
}
