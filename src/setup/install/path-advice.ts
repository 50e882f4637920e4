// Whether typing `wt` reaches the installed one.
import { basename } from "node:path";
import { realPath, withTilde } from "../../platform/paths.ts";
import { binDir } from "../layout.ts";

export type Advice = { problem: string; repair: string };

export function pathAdvice(): Advice[] {
  const ours = realPath(binDir());
  const folders = [...new Set((process.env.PATH ?? "").split(":").filter(Boolean).map(realPath))];
  const position = folders.indexOf(ours);
  const advice = position < 0 ? [{ problem: "~/.local/bin is not on PATH.", repair: putFirst() }] : [];
  for (const [index, folder] of folders.entries()) {
    const other = Bun.which("wt", { PATH: folder });
    if (!other || realPath(other) === realPath(binDir("wt"))) continue;
    const problem = `There is another wt on PATH, ${withTilde(other)}`;
    advice.push(
      position >= 0 && position < index
        ? { problem: `${problem}, and Coppice's hides it.`, repair: "Call that one by its full path." }
        : { problem: `${problem}, and it hides Coppice's.`, repair: putFirst() },
    );
  }
  return advice;
}

function putFirst(): string {
  return basename(process.env.SHELL ?? "") === "fish"
    ? "Run: fish_add_path --move ~/.local/bin"
    : `Add to your shell's start-up file: export PATH="$HOME/.local/bin:$PATH"`;
}
