// `wt land`, from the page.

import { landByHand } from "../../daemon/by-hand.ts";
import { causesIn } from "../../landing/gate/gate.ts";
import { openRoute, usualRoute } from "../../landing/routes.ts";
import { landingSettings } from "../../landing/settings.ts";
import { failed } from "../../platform/errors.ts";
import type { Task } from "../../tasks/task.ts";
import { verifyCommands } from "../../tasks/trust.ts";
import type { LandOutcome, Output } from "../protocol.ts";
import type { Context } from "./context.ts";
import { failuresAmong, itemsFor } from "./inspect.ts";

/** What landing would do, for the person to confirm. */
export async function routeOf({ repo, verify }: Task): Promise<Output<"route">> {
  const settings = landingSettings(repo);
  const route = await usualRoute(repo, settings);
  const checks = route === "local" ? (await verifyCommands(repo, verify)).commands : [];
  return { route, method: settings.method ?? "squash", checks };
}

/** Goes on if the page is closed. Nobody is asked to trust a repo's checks here: that takes `wt trust`. */
export async function land({ repo, name, path }: Task, { monitor, cwd, signal }: Context): Promise<LandOutcome> {
  if (monitor.landings.has(path)) throw failed("landing", `"${name}" is being landed already.`, "Let that finish.");
  const onProgress = (step: string): void => void monitor.landings.set(path, step.replace(`${name}: `, ""));
  onProgress("starting");
  try {
    const settings = landingSettings(repo);
    const route = await openRoute(repo, await usualRoute(repo, settings));
    const [report] = await Array.fromAsync(landByHand(repo, [name], route, { settings, cwd, signal, onProgress }));
    if (!report) throw new Error(`The landing of "${name}" gave no report.`);
    const { outcome, base, commit, gate, checks, reasons, remarks } = report;
    return {
      outcome,
      base,
      commit,
      obstacles: gate
        ? itemsFor(causesIn(gate), name)
        : reasons.map((detail) => ({ state: "blocked", detail, next: null })),
      failures: failuresAmong(checks, gate?.head),
      remarks,
    };
  } finally {
    monitor.landings.delete(path);
  }
}
