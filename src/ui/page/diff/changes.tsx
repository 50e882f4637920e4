// What a task has changed: in all, since the person last looked, in one turn, or against a rival.
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { counted } from "../../../platform/text.ts";
import type { Diff, DiffScope, RepoGroup, TaskKey, TaskRow } from "../../protocol.ts";
import { linkTo } from "../data/route.ts";
import { call } from "../data/server.ts";
import { useCall } from "../data/use-call.ts";
import { Ago } from "../parts/ago.tsx";
import { Empty, Loaded } from "../parts/notices.tsx";
import { File, Size } from "./file.tsx";
import { type Drafts, ReviewBar, useDrafts } from "./review.tsx";

/** With more files than this, each starts folded, which makes the diff its own table of contents. */
const MOST_UNFOLDED = 40;

type Props = { target: TaskKey; repo: RepoGroup; task: TaskRow; scope?: string };

export function Changes({ target, repo, task, scope = "" }: Props): VNode {
  const rival = repo.tasks.find(({ name }) => scope === `versus ${name}`);
  const turn = /^\d+$/.test(scope) ? Number(scope) : undefined;
  const subject = { ...target, turn, versus: rival?.id, since: scope === "since" };
  const diff = useCall("diff", subject, `${task.git?.revision} ${rival?.git?.revision}`);
  const drafts = useDrafts(target);
  useLook(target, turn || rival ? undefined : diff?.value?.tree);
  const lookedAt = diff?.value?.lookedAt;
  const choice = (value: string, label: VNode | string): VNode => (
    <a href={linkTo({ ...target, tab: "changes", scope: value })} aria-current={value === scope || undefined}>
      {label}
    </a>
  );
  return (
    <>
      {(lookedAt || scope) && (
        <nav class="scopes" aria-label="Which changes">
          {choice("", "All")}
          {lookedAt &&
            choice(
              "since",
              <>
                Since I last looked, <Ago time={lookedAt} />
              </>,
            )}
          {turn && choice(scope, `Turn ${turn}`)}
          {rival && choice(scope, `From ${rival.name} to this`)}
        </nav>
      )}
      <Loaded answer={diff}>{(value) => <Files key={scope} {...{ diff: value, subject, drafts }} />}</Loaded>
      <ReviewBar {...{ target, drafts }} />
    </>
  );
}

/** A look counts once the person leaves, so that "since" does not move while they read. */
function useLook(target: TaskKey, tree: string | undefined): void {
  const seen = useRef<string | undefined>(undefined);
  seen.current = tree ?? seen.current;
  useEffect(() => {
    const note = (): void => void (seen.current && call("looked", { ...target, tree: seen.current }));
    addEventListener("pagehide", note);
    return () => {
      removeEventListener("pagehide", note);
      note();
    };
  }, []);
}

function Files({ diff, subject, drafts }: { diff: Diff; subject: TaskKey & DiffScope; drafts: Drafts }): VNode {
  const { files, remarks } = diff;
  const [unfolded, setUnfolded] = useState(files.length <= MOST_UNFOLDED);
  const isAll = !subject.turn && !subject.since && !subject.versus;
  const total = (side: "added" | "deleted"): number => files.reduce((sum, { size }) => sum + (size?.[side] ?? 0), 0);
  const comments = Map.groupBy(drafts.all, ({ path }) => path);
  return (
    <>
      {remarks.length > 0 && <p class="quiet">{remarks.join(" ")}</p>}
      {files.length === 0 ? (
        <Empty title={isAll ? "It has changed nothing yet" : "No file differs"} />
      ) : (
        <p class="diff-total">
          <span class="grow">
            {counted(files.length, "file")}, committed or not <Size added={total("added")} deleted={total("deleted")} />
            <small> Click a line to comment.</small>
          </span>
          <button type="button" class="button" onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? "Fold all" : "Unfold all"}
          </button>
        </p>
      )}
      {files.map((file) => (
        <File
          key={file.path}
          {...{ file, subject, unfolded }}
          comments={comments.get(file.path) ?? []}
          write={drafts.write}
        />
      ))}
    </>
  );
}
