import type { VNode } from "preact";
import type { CallName, Input, Output } from "../../protocol.ts";
import { useAction } from "../data/use-action.ts";
import { ProblemNote } from "../parts/notices.tsx";

type Props<Name extends CallName> = {
  name: Name;
  input: Input<Name>;
  label: string;
  primary?: boolean;
  onDone?(output: Output<Name>): void;
};

/** An action that needs no dialog. A refusal shows beside it. */
export function ActButton<Name extends CallName>({ name, input, label, primary, onDone }: Props<Name>): VNode {
  const { run, busy, problem } = useAction(name);
  const press = async ({ detail: clicks }: MouseEvent): Promise<void> => {
    // The second click of two may meet something that has only just appeared.
    const output = clicks > 1 ? undefined : await run(input);
    if (output !== undefined) onDone?.(output);
  };
  return (
    <>
      <button type="button" class={primary ? "button primary" : "button"} disabled={busy} onClick={press}>
        {label}
      </button>
      {problem && <ProblemNote problem={problem} />}
    </>
  );
}
