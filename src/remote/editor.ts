import { failed } from "../platform/errors.ts";
import { findProgram } from "../platform/process.ts";
import { startDetached } from "../runtimes/caller.ts";

const MAC_VS_CODE = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code";

/** Opens a folder, of this machine or of a host, in VS Code. */
export async function openInEditor(path: string, host: string | null): Promise<void> {
  const byHand = `Open this folder in your editor: ${host ? `${host}:` : ""}${path}`;
  const program = findProgram("code") ?? findProgram(MAC_VS_CODE);
  if (!program) throw failed("no-program", "VS Code's `code` command is not installed.", byHand);
  // Detached, since it may run for as long as its window, and cmux kills all that a hook leaves behind.
  const editor = startDetached([program, ...(host ? ["--folder-uri", folderUri(host, path)] : [path])]);
  const stillRunning = Promise.withResolvers<number>();
  const timer = setTimeout(() => stillRunning.resolve(0), 1000);
  const code = await Promise.race([editor.exited, stillRunning.promise]);
  clearTimeout(timer);
  if (code !== 0) throw failed("editor-failed", `VS Code did not open (exit ${code}).`, byHand);
}

/** Only what would end or change the path is encoded. Without the last slash, a name with a dot is taken for a file. */
function folderUri(host: string, path: string): string {
  return `vscode-remote://ssh-remote+${host}${path.replace(/[%#?]/g, encodeURIComponent)}/`;
}
