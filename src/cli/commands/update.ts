import { checkForUpdate, type UpdateStatus, update } from "../../setup/update.ts";
import { command } from "../kit/command.ts";
import { jsonFlag } from "../kit/flags.ts";
import { answer } from "../kit/output.ts";

export default command({
  description: "Update Coppice from where it was installed",
  details: "The download is verified, your opt-ins stay, and a failure leaves this version working.",
  examples: ["wt update --check", "wt update"],
  args: {
    check: { type: "boolean", alias: "dry-run", description: "Only say whether there is an update" },
    force: { type: "boolean", alias: "f", description: "Install what the source has, even if it is the same or older" },
    json: jsonFlag,
  },
  async run({ check, force, json }) {
    answer(json, await (check ? checkForUpdate() : update(force)), describe);
  },
});

function describe({
  source,
  installed_version: installed,
  available_version: available,
  ...status
}: UpdateStatus): string {
  if (status.updated) return `Updated to Coppice ${installed} from ${source}`;
  if (!status.update_available) return `Coppice ${installed} is up to date with ${source}`;
  const offered = available === null || available === installed ? "a newer build" : available;
  return `Coppice ${installed} is installed, and ${source} has ${offered}. Run: wt update`;
}
