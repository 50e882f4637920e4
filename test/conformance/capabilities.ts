// What each runtime can do, as its adapter declares it. The suite proves every "yes", and the manual's table is this.
import type { Runtime } from "../../src/runtimes/runtime.ts";
import { BUILT_IN } from "../../src/runtimes/runtimes.ts";
import { CHECKOUT } from "../support/lab.ts";

const always = () => true;
const isHooked = ({ plugin, directHooks }: Runtime) => Boolean(plugin ?? directHooks);

/** Each has the scenario that proves it, its line in the table, and whether a runtime has it. */
export const CAPABILITIES = {
  plugin: ["row", "`wt plugin install`, `doctor` and `uninstall`", isHooked],
  brief: ["row", "A row with a brief, and `wt stop`", always],
  state: ["row", "Live state", isHooked],
  send: ["row", "`wt send`, `wait` and `read`", ({ screen }) => Boolean(screen)],
  answer: ["row", "`wt answer`, yes and no", isHooked],
  scope: ["row", "Scopes, at the tool call", isHooked],
  guard: ["row", "The GitHub guard", isHooked],
  notify: ["row", "Notifications", isHooked],
  tokens: ["row", "Token use of turns", isHooked],
  undo: ["row", "Checkpoints and `wt undo`", isHooked],
  faults: ["faults", "Tells an interrupted turn, and a failed one", isHooked],
  mail: ["faults", "Is reminded of mail", isHooked],
  resume: ["faults", "Resumes its conversation", always],
  jobs: ["jobs", "Jobs, with their token use", ({ headless }) => headless.policies.length > 0],
  confined: ["jobs", "Holds a job to `workspace-write`", ({ headless }) => headless.policies.includes("read-only")],
  review: ["jobs", "Read-only reviews", ({ headless }) => headless.policies.includes("read-only")],
  autopilot: ["autopilot", "Autopilot: fixes a failed check and lands", isHooked],
  set: ["set", "Writes in the other repositories of a set", always],
  move: [
    "move",
    "`wt move` takes its conversation along",
    ({ transcript, archive }) => Boolean(transcript?.place ?? archive),
  ],
} satisfies Record<string, [scenario: string, title: string, has: (runtime: Runtime) => boolean]>;

export type Capability = keyof typeof CAPABILITIES;

export function claimed(agent: string, scenario: string) {
  return Object.entries(CAPABILITIES).flatMap(([name, [where, , has]]) =>
    where === scenario && has(BUILT_IN.get(agent)!) ? name : [],
  );
}

export const AGENTS_PAGE = `${CHECKOUT}/docs/agents.md`;

/** The page, with its first table made afresh. */
export function withCapabilityTable(page: string) {
  const runtimes = [...BUILT_IN];
  const rows = [
    ["", ...runtimes.map(([name, { title }]) => `${title} (\`${name}\`)`)],

    ...Object.values(CAPABILITIES).map(([, title, has]) => [
      title,
      ...runtimes.map(([, one]) => (has(one) ? "yes" : "no")),
    ]),
  ];
  // Padded as the formatter would.
  const widths = rows[0].map((_, column) => Math.max(...rows.map((cells) => cells[column].length)));
  const lines = rows
    .toSpliced(
      1,
      0,
      widths.map((width) => "-".repeat(width)),
    )
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |\n`);
  return page.replace(/(^\|.*\n)+/m, () => lines.join(""));
}
