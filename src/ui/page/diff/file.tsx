// One file of a diff. Every line is in the document, so the browser's Find sees it; only those near the screen are laid out.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { DiffFile, DiffScope, TaskKey } from "../../protocol.ts";
import { useCall } from "../data/use-call.ts";
import { exactly } from "../parts/exact.tsx";
import { Icon } from "../parts/icon.tsx";
import { Loaded } from "../parts/notices.tsx";
import { type DiffPlace, type DraftComment, keyOfPlace } from "./comments.ts";
import { type Line, linesOf } from "./lines.ts";
import { type Drafts, Editor } from "./review.tsx";

const PIECE_LINES = 100;
const LINE_PIXELS = 20;
const ABSENT = "000000";
const KINDS: Record<string, string> = {
  "120000": "link",
  "160000": "submodule",
  "100755": "executable",
  "100644": "file",
};

type Reviewed = { comments: DraftComment[]; write: Drafts["write"] };
type Props = Reviewed & { file: DiffFile; subject: TaskKey & DiffScope; unfolded: boolean };

export function File({ file, subject, unfolded, ...review }: Props): VNode {
  const [isAsked, setAsked] = useState(false);
  const { path, from, size, hunks, blobs } = file;
  return (
    <details class="file" open={unfolded}>
      <summary>
        <Icon name="chevron" />
        <code class="grow">{exactly((from === null ? path : `${from} → ${path}`).replaceAll("\n", "\\n"))}</code>
        <small>{tagsOf(file).join(", ")}</small>
        {size && <Size {...size} />}
      </summary>
      {hunks !== null ? (
        <Lines {...{ path, hunks, ...review }} />
      ) : isAsked ? (
        <Fetched input={{ ...subject, blobs }} {...{ path, ...review }} />
      ) : (
        <p class="buttons withheld">
          <span class="grow quiet">{size ? "This one is large." : "Git takes this one to be binary."}</span>
          <button type="button" class="button" onClick={() => setAsked(true)}>
            {size ? "Show it" : "Show it as text"}
          </button>
        </p>
      )}
    </details>
  );
}

export function Size({ added, deleted }: { added: number; deleted: number }): VNode {
  return (
    <span class="size">
      {added > 0 && <ins>+{added}</ins>} {deleted > 0 && <del>−{deleted}</del>}
    </span>
  );
}

function tagsOf({ modes: [before, after], size }: DiffFile): string[] {
  const tags = [
    before === ABSENT && (after === "100644" ? "new" : `new ${KINDS[after]}`),
    after === ABSENT && "deleted",
    before !== after && ![before, after].includes(ABSENT) && `${KINDS[before]} → ${KINDS[after]}`,
    !size && "binary",
  ];
  return tags.filter((tag) => tag !== false);
}

function Fetched({
  input,
  ...rest
}: Reviewed & { path: string; input: Props["subject"] & Pick<DiffFile, "blobs"> }): VNode {
  return <Loaded answer={useCall("hunks", input, "")}>{(hunks) => <Lines hunks={hunks} {...rest} />}</Loaded>;
}

/** One stop for Tab. Inside, the arrows move from line to line, and Enter or a click comments. */
function Lines({ path, hunks, comments, write }: Reviewed & { path: string; hunks: string }): VNode | null {
  const lines = useMemo(() => linesOf(hunks), [hunks]);
  const comment = (row: Element | null): void => {
    const place = placeOf(path, lines[Number(row?.getAttribute("data-at") ?? -1)]);
    if (place && comments.some((one) => keyOfPlace(one) === keyOfPlace(place)))
      (row?.nextElementSibling as HTMLElement | null)?.focus();
    else if (place) write(place, "");
  };
  const onClick = ({ target }: MouseEvent): void => {
    if (getSelection()?.isCollapsed) comment((target as Element).closest(".line"));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const [box, row] = [event.currentTarget as Element, event.target as Element];
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || row.matches("textarea")) return;
    event.preventDefault();
    if (step === 0) comment(row);
    else box.querySelector<HTMLElement>(`[data-at="${Number(row.getAttribute("data-at") ?? -1) + step}"]`)?.focus();
  };
  if (lines.length === 0) return null;
  const starts = Array.from({ length: Math.ceil(lines.length / PIECE_LINES) }, (_, index) => index * PIECE_LINES);
  return (
    <div class="hunks" role="application" aria-label={`Lines of ${path}`} {...{ tabIndex: 0, onClick, onKeyDown }}>
      {starts.map((start) => (
        <Piece key={start} {...{ path, lines, start, comments, write }} />
      ))}
    </div>
  );
}

function Piece({
  path,
  lines,
  start,
  comments,
  write,
}: Reviewed & { path: string; lines: Line[]; start: number }): VNode {
  const own = lines.slice(start, start + PIECE_LINES);
  const numbers = new Set(comments.map(({ line }) => line));
  const attached = own.map((line) => {
    const place = numbers.has(line.after ?? line.before ?? 0) && placeOf(path, line);
    return place ? comments.find((one) => keyOfPlace(one) === keyOfPlace(place)) : undefined;
  });
  return useMemo(
    () => (
      <div class="piece" style={{ containIntrinsicHeight: `auto ${own.length * LINE_PIXELS}px` }}>
        {own.flatMap(({ kind, text, before, after }, index) => {
          const comment = attached[index];
          const row = (
            <div
              key={index}
              class={`line ${kind}`}
              tabIndex={-1}
              data-at={start + index}
              data-before={before}
              data-after={after}
            >
              <span>{exactly(text)}</span>
            </div>
          );
          return comment ? [row, <Editor key={`on ${index}`} {...{ comment, write }} />] : row;
        })}
      </div>
    ),
    [lines, JSON.stringify(attached.filter(Boolean))],
  );
}

function placeOf(path: string, line: Line | undefined): DiffPlace | null {
  const number = line?.after ?? line?.before;
  return line && number ? { path, line: number, isDeleted: line.kind === "deleted", code: line.text } : null;
}
