import type { Lab, Place } from "../../support/lab.ts";

export const FILES = {
  "web/app.ts": "web\n",
  "web/secret/key": "key\n",
  "api/app.ts": "api\n",
  "README.md": "# Shop\n",
};
export const WEB = { name: "agent-web", role: "Frontend", allowed_paths: ["web/"], forbidden_paths: ["web/secret/"] };
export const API = { name: "agent-api", role: "Backend", allowed_paths: ["api/"] };

export function topologyFile(lab: Lab, topology: object = {}) {
  return lab.write("team.json", JSON.stringify({ base_branch: "main", agents: [WEB, API], ...topology }));
}

/** A repository with two members. */
export async function setUpTeam(lab: Lab, topology: object = {}, files: Record<string, string> = {}) {
  const repo = await lab.repo("dev's shop", { ...FILES, ...files });
  await repo.json("team", "init", "--yes", "--topology", topologyFile(lab, topology));
  return { repo, web: repo.at(".worktrees/agent-web"), api: repo.at(".worktrees/agent-api") };
}

export function mail(from: Place, to: string, topic: string, body = "text") {
  return from.json("mail", "send", "--to", to, "--topic", topic, body);
}

/** What `wt hook` answers an agent that was started in `place`. */
export async function hook(place: Place, event: string, fields: object = {}, runtime = "claude") {
  const payload = { hook_event_name: event, session_id: `${runtime}-${place.path}`, cwd: place.path, ...fields };
  const answer = JSON.parse((await place.ok(["wt", "hook", runtime], { input: JSON.stringify(payload) })) || "{}");
  const { permissionDecisionReason: deny, additionalContext: context } = answer.hookSpecificOutput ?? {};
  return { deny, context, block: answer.reason };
}
