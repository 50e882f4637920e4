// What the hooks answer to each captured payload. To record it from the binaries of a release:
//   sh test/support/isolated.sh bun test/released/hook-answers.ts <their folder>
import { readdirSync, readFileSync } from "node:fs";
import { mail, setUpTeam } from "../e2e/teams/fixtures.ts";
import { sendHook } from "../support/hooks.ts";
import { DIST, FIXTURES, Lab } from "../support/lab.ts";

export const CASES = ["claude", "codex", "kimi"].flatMap((runtime) =>
  ["plain", "scoped", "bound", "mail"].map((situation) => [runtime, situation] as const),
);

const GUARD = { claude: ["github-guard"], codex: ["github-guard", "--codex"] };
/** Tried in place of the captured command, which no hook objects to. */
const COMMANDS = ["echo x > api/app.ts", "git reset --hard", "gh pr view 1", "gh repo delete acme/shop --yes"];

export const goldenFile = (runtime: string, situation: string) =>
  `${FIXTURES}/hook-answers/${runtime}.${situation}.json`;

/** Each payload goes to a session of its own, which has just started. */
export async function hookAnswers(runtime: string, situation: string, binaries = DIST) {
  await using lab = new Lab();
  lab.env.PATH = lab.env.PATH!.replace(DIST, binaries);
  const { repo, web } = await setUpTeam(lab);
  await repo.git("remote", "add", "origin", "https://github.com/acme/shop.git");
  const place = situation === "scoped" || situation === "mail" ? web : repo;
  const steady = (text: string) => text.replaceAll(lab.path, "<lab>").replace(/\b[0-9a-f]{8}(?= from )/g, "<id>");
  const answers = {};

  for (const [name, captured] of payloadsOf(runtime)) {
    const session_id = `session-${name}`;
    await sendHook(place, runtime, "SessionStart", { session_id, source: "startup" });
    if (situation === "bound" && runtime === "claude") {
      const entered = { tool_name: "EnterWorktree", tool_response: { worktreePath: web.path } };
      await sendHook(web, runtime, "PostToolUse", { session_id, ...entered });
    } else if (situation === "bound") {
      const { code, stderr } = await repo.wt("session", "enter", "agent-web", "--session", session_id);
      answers["wt session enter"] ??= { code, stderr: steady(stderr) };
    }
    const letter = situation === "mail" && (await mail(repo, "agent-web", "News"));
    const here = situation === "bound" && runtime === "claude" ? web : place;
    const input = JSON.stringify({ ...captured, session_id })
      .replaceAll("/home/dev/repo", here.path)
      .replaceAll("/home/dev/wts", repo.file(".worktrees"));

    const guard = captured.hook_event_name === "PreToolUse" && GUARD[runtime];
    for (const argv of [["wt", "hook", runtime], ...(guard ? [guard] : [])]) {
      const { code, stdout, stderr } = await here.run(argv, { input });
      answers[`${argv[0]} ${name}`] = { code, stdout: steady(stdout), stderr: steady(stderr) };
    }
    if (letter) await web.json("mail", "done", letter.id);
  }
  return answers;
}

function payloadsOf(runtime: string): [string, any][] {
  const folder = `${FIXTURES}/payloads/${runtime}`;
  const read = (name: string) => JSON.parse(readFileSync(`${folder}/${name}.json`, "utf8"));
  const names = readdirSync(folder).flatMap((file) => /^([A-Z].*)\.json$/.exec(file)?.[1] ?? []);
  const bash = read("PreToolUse.Bash");
  return [
    ...names.sort().map((name): [string, any] => [name, read(name)]),
    ...COMMANDS.map((command): [string, any] => [command, { ...bash, tool_input: { command } }]),
  ];
}

if (import.meta.main) {
  for (const [runtime, situation] of CASES) {
    const answers = await hookAnswers(runtime, situation, process.argv[2]);
    await Bun.write(goldenFile(runtime, situation), `${JSON.stringify(answers, null, 2)}\n`);
  }
}
