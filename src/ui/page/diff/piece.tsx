import { html } from "diff2html";
import type { DiffBlock, DiffFile } from "diff2html/lib-esm/types";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

const PIECE_LINES = 80;
const LINE_PIXELS = 20;
const LONGEST_LINE = 5000;
const OPTIONS = { drawFileList: false, wrapLines: true, maxLineLengthHighlight: 400 };

/** A file's hunks, with the long ones split. Only the first piece of a hunk has its header. */
export function piecesOf({ blocks }: DiffFile): DiffBlock[] {
  return blocks.flatMap((block) =>
    Array.from({ length: Math.ceil(block.lines.length / PIECE_LINES) }, (_, index) => ({
      ...block,
      header: index === 0 ? block.header : "",
      lines: block.lines.slice(index * PIECE_LINES, (index + 1) * PIECE_LINES),
    })),
  );
}

/** An empty box of the right height while it is far from the screen. */
export function Piece({ file, block }: { file: DiffFile; block: DiffBlock }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(false);
  const measured = useRef<number | null>(null);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        if (box.current?.firstChild) measured.current = box.current.offsetHeight;
        setNear(entries.at(-1)?.isIntersecting ?? false);
      },
      { root: box.current?.closest(".body"), rootMargin: "800px 0px" },
    );
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  const markup = useMemo(() => (near ? render(file, block) : ""), [near, file, block]);
  const height = measured.current ?? (block.lines.length + Number(block.header !== "")) * LINE_PIXELS;
  return (
    <div
      ref={box}
      class={block.header ? "piece" : "piece continued"}
      style={{ height: near ? "" : `${height}px` }}
      // The page's only markup from a string. diff2html escapes the text, and the page's policy runs no inline script.
      dangerouslySetInnerHTML={{ __html: markup }}
    />
  );
}

function render(file: DiffFile, block: DiffBlock): string {
  const lines = block.lines.map((line) => {
    const excess = line.content.length - LONGEST_LINE;
    return excess > 0
      ? { ...line, content: `${line.content.slice(0, LONGEST_LINE)}… (${excess} more characters)` }
      : line;
  });
  return html([{ ...file, blocks: [{ ...block, lines }] }], OPTIONS);
}
