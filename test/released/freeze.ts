// bun run freeze: records what this release adds to its promises. It removes nothing, and replaces no archive.
import { existsSync } from "node:fs";
import { VERSION } from "../../src/platform/version.ts";
import { FIXTURES, Lab } from "../support/lab.ts";
import { freezeStored } from "./stored.ts";
import { currentSurface, recordAdditions } from "./surface.ts";

await recordAdditions(await currentSurface());

const archive = `${FIXTURES}/released/stored-${VERSION}.tar.gz`;
if (!existsSync(archive)) {
  await using lab = new Lab();
  await freezeStored(lab, archive);
}
