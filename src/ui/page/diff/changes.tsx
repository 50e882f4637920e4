// All that a task has changed. Only the lines near the screen are rendered, so the size of a diff hardly matters.
import { parse } from "diff2html";
import type { DiffFile } from "diff2html/lib-esm/types";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { counted } from "../../../platform/text.ts";
import type { TaskKey } from "../../protocol.ts";
import { useCall } from "../data/use-call.ts";
import { Icon } from "../parts/icon.tsx";
import { Empty, Loaded } from "../parts/notices.tsx";
import { Piece, piecesOf } from "./piece.tsx";

/** With more files than this, each starts folded, which makes the diff its own table of contents. */
const MOST_UNFOLDED = 40;

export function Changes({ target, revision }: { target: TaskKey; revision: string }): VNode {
  return <Loaded answer={useCall("diff", target, revision)}>{(diff) => <Diff {...diff} />}</Loaded>;
}

function Diff({ text, cut }: { text: string; cut: boolean }): VNode {
  const files = useMemo(() => parse(text), [text]);
  const [unfolded, setUnfolded] = useState(files.length <= MOST_UNFOLDED);
  const list = useMemo(
    () =>
      files.map((file) => (
        <File key={`${file.oldName} ${file.newName} ${file.isNew} ${unfolded}`} {...{ file, unfolded }} />
      )),
    [files, unfolded],
  );
  if (files.length === 0) return <Empty title="It has changed nothing yet" />;
  const total = (field: "addedLines" | "deletedLines"): number => files.reduce((sum, file) => sum + file[field], 0);
  return (
    <>
      <p class="diff-total">
        <span class="grow">
          {counted(files.length, "file")}, committed or not{" "}
          <Size added={total("addedLines")} deleted={total("deletedLines")} />
        </span>
        <button type="button" class="button" onClick={() => setUnfolded(!unfolded)}>
          {unfolded ? "Fold all" : "Unfold all"}
        </button>
      </p>
      {cut && <p class="problem">This is only the start of a very large diff. See all of it with: wt diff</p>}
      {list}
    </>
  );
}

function File({ file, unfolded }: { file: DiffFile; unfolded: boolean }): VNode {
  const [open, setOpen] = useState(unfolded);
  const pieces = useMemo(() => piecesOf(file), [file]);
  const { oldName, newName, isNew, isDeleted, isRename, isBinary, oldMode, newMode } = file;
  const tags = [
    isNew && "new",
    isDeleted && "deleted",
    isBinary && "binary",
    newMode && `mode ${oldMode} → ${newMode}`,
  ];
  return (
    <details class="file" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <code class="grow">{isRename ? `${oldName} → ${newName}` : isDeleted ? oldName : newName}</code>
        <small>{tags.filter(Boolean).join(", ")}</small>
        <Size added={file.addedLines} deleted={file.deletedLines} />
      </summary>
      {open && pieces.map((block, index) => <Piece key={index} file={file} block={block} />)}
    </details>
  );
}

function Size({ added, deleted }: { added: number; deleted: number }): VNode {
  return (
    <span class="size">
      {added > 0 && <ins>+{added}</ins>} {deleted > 0 && <del>−{deleted}</del>}
    </span>
  );
}
