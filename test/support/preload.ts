import * as fc from "fast-check";

if (!process.env.COPPICE_ISOLATED) {
  throw new Error("The tests need a throwaway HOME and no network. Run them with: sh shell/test.sh [files]");
}
fc.configureGlobal({ seed: 20_261_225, numRuns: 200 });
