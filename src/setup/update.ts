import { runAttached } from "../platform/attached.ts";
import { failed, refused } from "../platform/errors.ts";
import { daemonNeedsRestart } from "./install/daemon.ts";
import { type Receipt, readReceipt } from "./install/receipt.ts";
import { installerCommand, readOffer, shownSource } from "./source.ts";

export type UpdateStatus = {
  source: string;
  installed_version: string;
  /** Null for a source that has to be built. */
  available_version: string | null;
  update_available: boolean;
  updated: boolean;
  daemon_needs_restart: boolean;
};

export async function checkForUpdate(): Promise<UpdateStatus> {
  const { version, source, revision } = recordedInstall();
  const offer = await readOffer(source);
  return {
    source: shownSource(source),
    installed_version: version,
    available_version: offer.version,
    update_available: offer.revision !== revision && (offer.version === null || !isOlder(offer.version, version)),
    updated: false,
    daemon_needs_restart: daemonNeedsRestart(),
  };
}

/** Installs again from the recorded source, if that has something new. What the installer says goes to stderr. */
export async function update(force: boolean): Promise<UpdateStatus> {
  const status = await checkForUpdate();
  if (!status.update_available && !force) return status;
  const code = await runAttached(installerCommand(recordedInstall().source), { remarksOnly: true });
  if (code !== 0)
    throw (code === 3 ? refused : failed)(
      "update-failed",
      "The update did not finish.",
      "Fix what is reported above, then run: wt update",
    );
  return {
    ...status,
    installed_version: recordedInstall().version,
    update_available: false,
    updated: true,
    daemon_needs_restart: daemonNeedsRestart(),
  };
}

/** An older release may be unable to read the store, so only a forced update goes back. */
function isOlder(offered: string, installed: string): boolean {
  return Bun.semver.order(offered, installed) < 0;
}

function recordedInstall(): { version: string } & NonNullable<Receipt["origin"]> {
  const receipt = readReceipt();
  if (receipt?.origin) return { version: receipt.version, ...receipt.origin };
  throw failed(
    "no-source",
    receipt ? "This install has no recorded source." : "Coppice is not installed for this user.",
    "Run install.sh --from <source>; for a VM, run on your own machine: wt -H <host> update",
  );
}
