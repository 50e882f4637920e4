import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { NewTaskForm } from "../../protocol.ts";
import { go } from "../data/route.ts";
import { useAction } from "../data/use-action.ts";
import { useCall } from "../data/use-call.ts";
import { useStored } from "../data/use-stored.ts";
import { onSubmitKey } from "../keys.ts";
import { ProblemNote } from "../parts/notices.tsx";
import { ActionContext, type DialogProps } from "./context.ts";
import { Modal } from "./dialog.tsx";

const BLANK: NewTaskForm = { repo: "", name: "", brief: "", agents: [], attempts: 1, base: "", check: "", land: false };

export function StartDialog({ close }: DialogProps): VNode {
  const { tell } = useContext(ActionContext);
  const { run, busy, problem } = useAction("start");
  const choices = useCall("choices", {}, "")?.value;
  const [draft, setDraft] = useStored("new task", BLANK);
  const change = (part: Partial<NewTaskForm>): void => setDraft((old) => ({ ...old, ...part }));
  const repo = (choices?.repos.find(({ root }) => root === draft.repo) ?? choices?.repos[0])?.root;
  const agents = choices?.agents.filter((agent) => draft.agents.includes(agent)) ?? [];

  const start = async (): Promise<void> => {
    const started = repo && (await run({ ...draft, repo, agents }));
    if (!started) return;
    setDraft(() => ({ ...BLANK, repo, agents }));
    tell({ text: [`Started ${started.names.join(", ")}.`, ...started.remarks].join(" ") });
    close();
    go({ repo, task: started.names[0], tab: "talk" });
  };
  const text = (field: "name" | "base" | "check", label: string, placeholder: string): VNode => (
    <label>
      {label}
      <input
        {...{ placeholder, value: draft[field] }}
        onInput={({ currentTarget }) => change({ [field]: currentTarget.value })}
      />
    </label>
  );
  const button = (
    <button type="button" class="button primary" disabled={busy || !repo} onClick={start}>
      {busy ? "Starting…" : "Start"}
    </button>
  );
  return (
    <Modal title="New task" leave="Not now" {...{ button, close }}>
      <form class="form" onKeyDown={onSubmitKey(start)}>
        <label class="wide">
          Brief
          <textarea
            autofocus
            rows={5}
            value={draft.brief}
            onInput={({ currentTarget }) => change({ brief: currentTarget.value })}
          />
        </label>
        <label>
          Repository
          <select value={repo} onChange={({ currentTarget }) => change({ repo: currentTarget.value })}>
            {choices?.repos.map(({ root, label }) => (
              <option key={root} value={root}>
                {label}
              </option>
            ))}
          </select>
        </label>
        {text("name", "Name", "from the brief")}
        <fieldset class="wide">
          <legend>Agent: your default, or tick several to have each make an attempt</legend>
          {choices?.agents.map((agent) => (
            <label key={agent} class="tick">
              <input
                type="checkbox"
                checked={agents.includes(agent)}
                onChange={({ currentTarget: { checked } }) =>
                  change({ agents: checked ? [...agents, agent] : agents.filter((one) => one !== agent) })
                }
              />
              {agent}
            </label>
          ))}
        </fieldset>
        <label>
          Attempts by each
          <input
            type="number"
            min={1}
            value={draft.attempts}
            onInput={({ currentTarget }) =>
              currentTarget.value && change({ attempts: Math.max(1, Math.floor(Number(currentTarget.value))) })
            }
          />
        </label>
        {text("base", "Base", "the default branch")}
        {text("check", "Check", "the repository's")}
        <label class="tick">
          <input
            type="checkbox"
            checked={draft.land}
            onChange={({ currentTarget }) => change({ land: currentTarget.checked })}
          />
          Autopilot: fix and land it
        </label>
      </form>
      {choices?.repos.length === 0 && <p class="quiet">No repository is known. Start wt ui inside one.</p>}
      {problem && <ProblemNote problem={problem} />}
    </Modal>
  );
}
