// Sends to real agents at random moments, while a person works in their terminals. The model's own log is the judge.
import { Database } from "bun:sqlite";
import { type Lab, type Place, until } from "./lab.ts";
import type { Model } from "./model.ts";
import { AGENTS, reasonIs, setUpSteering, shellStep } from "./steering.ts";

export const MOMENTS = ["idle", "mid-tool", "mid-answer", "over a draft", "over a dialog"];

type Plan = { tasksPerAgent: number; sendsPerTask: number; seed: number };
type Scene = { lab: Lab; repo: Place; model: Model; agent: string; name: string; random(): number };
type Send = { id: string; moment: string; killed: boolean; printed: string; disturbed: boolean };

/** Each list names the sends that went wrong in that way. `disturbed`: it touched the draft, or answered the dialog. */
export async function randomSends(lab: Lab, { tasksPerAgent, sendsPerTask, seed }: Plan) {
  const { repo, model } = await setUpSteering(lab);
  const scenes = AGENTS.flatMap((agent) =>
    Array.from({ length: tasksPerAgent }, (_, n): Scene => {
      const name = `${agent}-${n}`;
      let draws = 0;
      return { lab, repo, model, agent, name, random: () => Bun.hash.murmur32v3(`${name} ${draws++}`, seed) / 2 ** 32 };
    }),
  );
  for (const { name, agent } of scenes) await repo.json("new", name, "-a", agent, "-p", "Stand by");
  const sends = (await Promise.all(scenes.map((scene) => play(scene, sendsPerTask)))).flat();
  await repo.json("stop", ...scenes.map(({ name }) => name));

  const prompts = ({ id }: Send) => {
    const conversation = model.saw(`${id.replace(/-\d+$/, "")}-end`);
    return [...conversation.matchAll(new RegExp(`"([^"]*)PLAY:${id} please([^"]*)"`, "g"))];
  };
  const turns = ({ id }: Send) => model.requests.filter(({ play, index }) => play === id && index === 0).length;
  const those = (isSo: (send: Send) => boolean) => sends.filter(isSo).map(({ id, moment }) => `${id} (${moment})`);
  return {
    sent: sends.length,
    killed: those(({ killed }) => killed).length,
    lost: those((send) => prompts(send).length === 0),
    doubled: those((send) => prompts(send).length > 1 || turns(send) > 1),
    misattributed: those(({ id, printed }) => printed !== `Answer to ${id}.\n`),
    disturbed: those(
      (send) => send.disturbed || prompts(send).some(([, before, after]) => /draft/.test(before + after)),
    ),
  };
}

/** Every five sends meet each moment once, in a random order. */
async function play(scene: Scene, count: number) {
  const { repo, model, name, random } = scene;
  const sends: Send[] = [];
  await reasonIs(repo, name, /has finished/);
  for (let moments: string[] = []; sends.length < count; ) {
    if (moments.length === 0) moments = [...MOMENTS];
    const [moment] = moments.splice(Math.floor(random() * moments.length), 1);
    const id = `${name}-${sends.length}`;
    const moveOn = await arrange(scene, moment!, `person-${id}`);
    await Bun.sleep(random() * 1200);
    const sending = send(scene, id);
    await until(`${id} to be stored`, () => isStored(scene.lab, id));
    await Bun.sleep(random() * 1200);
    const disturbed = !(await moveOn());
    sends.push({ id, moment: moment!, disturbed, ...(await sending) });
    await reasonIs(repo, name, /has finished/);
  }
  await repo.json("send", name, model.play(`${name}-end`, [{ text: "End." }]), "--wait");
  return sends;
}

/** The person brings the moment about. The result ends it, and says whether all was as the person left it. */
async function arrange({ lab, repo, model, agent, name, random }: Scene, moment: string, id: string) {
  const row = `=wt-shop-${name}:`;
  const type = async (text: string) => {
    await lab.tmux("send-keys", "-t", row, "-l", `${text} `);
    await lab.shows(row, text);
  };
  const ask = async (steps) => {
    await type(model.play(id, steps));
    await Bun.sleep(300);
    await lab.tmux("send-keys", "-t", row, "Enter");
    await until(
      () => lab.screen(row),
      () => model.saw(id) !== "[]",
    );
  };
  const pause = 300 + random() * 1500;
  const reply = { text: "For the person." };
  if (moment === "mid-tool") await ask([shellStep(agent, `sleep ${(pause / 1000).toFixed(2)}`), reply]);
  if (moment === "mid-answer") await ask([() => Bun.sleep(pause).then(() => reply)]);
  if (moment === "over a draft") {
    const draft = `a draft by ${id}`;
    await type(draft);
    return async () => {
      const isIntact = new RegExp(`^[❯›]\\s${draft}\\s*$`, "m").test(await lab.screen(row));
      await lab.tmux("send-keys", "-t", row, "C-u");
      return isIntact;
    };
  }
  if (moment !== "over a dialog") return async () => true;
  await ask([shellStep(agent, `touch ${lab.file(id)}`, true), reply]);
  return async () => {
    const { permission } = await reasonIs(repo, name, /asks to use/);
    const isUnanswered = !lab.exists(id);
    await repo.json("answer", name, random() < 0.5 ? "yes" : "no", "--request", permission.id);
    return isUnanswered;
  };
}

/** One sender in four is killed. If it had stored its message, no command follows until the model has that. */
async function send({ lab, repo, model, name, random }: Scene, id: string) {
  const text = `${model.play(id, [{ text: `Answer to ${id}.` }])} please`;
  const argv = ["wt", "send", name, text, `--key=${id}`, "--wait", "--timeout=60s"];
  const [killed, killAfter] = [random() < 0.25, random() * 500];
  if (killed) {
    const sender = repo.spawn(argv);
    await Bun.sleep(killAfter);
    sender.kill("SIGKILL");
    await sender.exited;
    if (isStored(lab, id)) await until(`the model to see ${id}`, () => model.saw(id) !== "[]");
  }
  return { killed, printed: (await repo.run(argv)).stdout };
}

function isStored(lab: Lab, key: string) {
  using database = new Database(lab.home.file(".local/state/coppice/coppice.db"), { readonly: true });
  database.run("PRAGMA busy_timeout = 5000");
  return database.query("SELECT 1 FROM messages WHERE key = ?").get(key) !== null;
}
