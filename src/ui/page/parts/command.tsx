import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { shellLine } from "../../../platform/shell-quote.ts";
import { Icon } from "./icon.tsx";

const COPIED_MS = 1500;

/** A line to paste into a terminal. With `label`, that is shown in its place. */
export function CommandToCopy({ argv, label }: { argv: string[]; label?: string }): VNode {
  const [copied, setCopied] = useState(false);
  const line = shellLine(argv);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(line);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return (
    <button type="button" class="command" title={`Copy: ${line}`} onClick={copy}>
      <code>{label ?? line}</code>
      <Icon name={copied ? "check" : "copy"} />
    </button>
  );
}

/** Goes to the task's terminal, from any folder. */
export function AttachCommand({ repo, task }: { repo: string; task: string }): VNode {
  return <CommandToCopy argv={["wt", "attach", "-r", repo, "--", task]} label="wt attach" />;
}
