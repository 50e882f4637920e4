// Coppice's plugin for OpenCode, written by `wt plugin install`. It runs commands at OpenCode's events, as other
// agents run hooks.
import { execFile } from "node:child_process";

const HOOKS = [];
const ANSWERED_ITSELF_MS = 1500;

/** What a hook answered. One that fails has no say. */
function run({ command, timeout }, payload) {
  return new Promise((resolve) => {
    const child = execFile("/bin/sh", ["-c", command], { timeout: timeout * 1000 }, (_error, stdout) => {
      try {
        resolve(JSON.parse(stdout));
      } catch {
        resolve({});
      }
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

export const Coppice = async ({ client, directory }) => {
  const [roots, turns, calls] = [new Map(), new Map(), new Map()];
  const [started, asked] = [new Set(), new Set()];
  let queue = Promise.resolve();

  /** OpenCode does not wait for a handler of events, and a turn's end must not overtake its start. */
  const inOrder = (work) => {
    const done = queue.then(work);
    queue = done.catch(() => {});
    return done;
  };

  /** A subagent has a session of its own. */
  const rootOf = async (id) => {
    if (!roots.has(id)) {
      const parent = (await client.session.get({ path: { id } }).catch(() => null))?.data?.parentID;
      roots.set(id, parent ? await rootOf(parent) : id);
    }
    return roots.get(id);
  };

  const report = async (event, id, fields = {}) => {
    const root = await rootOf(id);
    const payload = {
      hook_event_name: event,
      session_id: root,
      agent_id: root === id ? undefined : id,
      cwd: directory,
      ...fields,
    };
    const wanted = HOOKS.filter((hook) => hook.event === event && (!hook.matcher || fields.tool_name === "bash"));
    return Promise.all(wanted.map((hook) => run(hook, payload)));
  };

  const said = (answers, key) => answers.flatMap((answer) => answer.hookSpecificOutput?.[key] ?? []).join("\n\n");

  const notePart = (turn, part, isOwn) => {
    if (part.type === "step-finish") {
      turn.steps.set(part.id, part.tokens);
      if (isOwn) Object.assign(turn, { error: undefined, isCutShort: part.reason === "tool-calls" });
    } else if (isOwn && part.type === "text" && part.time?.end) {
      if (turn.message !== part.messageID) Object.assign(turn, { message: part.messageID, texts: new Map() });
      turn.texts.set(part.id, part.text);
    }
  };

  const endTurn = async (id, turn) => {
    const sum = (count) => [...turn.steps.values()].reduce((total, tokens) => total + count(tokens), 0);
    const { error, isCutShort, wasBlocked } = turn;
    const hasFailed = error && error.name !== "MessageAbortedError";
    const answers = await report(hasFailed ? "StopFailure" : error || isCutShort ? "Interrupt" : "Stop", id, {
      error: error?.data?.message ?? error?.name,
      last_assistant_message: [...turn.texts.values()].join("\n") || undefined,
      stop_hook_active: wasBlocked,
      tokens: {
        input: sum(({ input, cache }) => input + cache.read + cache.write),
        cached: sum(({ cache }) => cache.read),
        output: sum(({ output, reasoning }) => output + reasoning),
      },
    });
    const text = answers.find(({ decision }) => decision === "block")?.reason;
    if (!text) return turns.delete(id);
    turn.wasBlocked = true;
    client.session
      .promptAsync({ path: { id }, body: { ...turn.settings, parts: [{ type: "text", text }] } })
      .catch(() => {});
  };

  const follow = async ({ type, properties: { sessionID: id, part, error, tool, permission, metadata } }) => {
    const root = await rootOf(id);
    const turn = turns.get(root);
    if (type === "permission.asked")
      await report("PermissionRequest", id, calls.get(tool?.callID) ?? { tool_name: permission, tool_input: metadata });
    else if (type === "question.asked") await report("Notification", id, { notification_type: "elicitation_dialog" });
    else if (type === "message.part.updated") turn && notePart(turn, part, root === id);
    else if (root !== id) type === "session.idle" && (await report("SubagentStop", id));
    else if (turn && type === "session.error") turn.error = error;
    else if (turn) await endTurn(id, turn);
  };

  return {
    "chat.message": ({ sessionID: id, agent, model }, { parts }) =>
      inOrder(async () => {
        if ((await rootOf(id)) !== id) return;
        if (!started.has(id)) await report("SessionStart", id);
        started.add(id);
        if (!turns.has(id)) turns.set(id, { steps: new Map(), texts: new Map(), settings: { agent, model } });
        const prompt = parts.flatMap(({ type, text, synthetic }) => (type === "text" && !synthetic ? text : []));
        const text = said(
          await report("UserPromptSubmit", id, { prompt: prompt.join("\n").trim() }),
          "additionalContext",
        );
        const last = parts.at(-1);
        if (text && last)
          parts.push({
            id: `${last.id}c`,
            sessionID: id,
            messageID: last.messageID,
            type: "text",
            text,
            synthetic: true,
          });
      }),

    "tool.execute.before": ({ tool, sessionID, callID }, { args }) =>
      inOrder(async () => {
        const call = { tool_name: tool, tool_input: args };
        const denial = said(await report("PreToolUse", sessionID, call), "permissionDecisionReason");
        if (denial) throw new Error(denial);
        calls.set(callID, call);
      }),

    "tool.execute.after": ({ tool, sessionID, callID, args }, result) =>
      inOrder(async () => {
        calls.delete(callID);
        const context = said(
          await report("PostToolUse", sessionID, { tool_name: tool, tool_input: args }),
          "additionalContext",
        );
        if (context && result?.content) result.content.push({ type: "text", text: context });
        else if (context && result) result.output += `\n\n${context}`;
      }),

    async event({ event }) {
      const { id, requestID } = event.properties;
      if (event.type === "permission.replied") asked.delete(requestID);
      // With --auto it asks, and answers itself at once.
      if (event.type === "permission.asked") {
        asked.add(id);
        await new Promise((resolve) => setTimeout(resolve, ANSWERED_ITSELF_MS));
        if (!asked.delete(id)) return;
      }
      const isFollowed = /^((permission|question)\.asked|message\.part\.updated|session\.(error|idle))$/.test(
        event.type,
      );
      if (isFollowed && event.properties.sessionID) await inOrder(() => follow(event)).catch(() => {});
    },

    dispose: () => inOrder(() => Promise.all([...started].map((id) => report("SessionEnd", id)))),
  };
};
