import { useRef, useState } from "preact/hooks";
import type { CallName, Input, Output, ProblemView } from "../../protocol.ts";
import { act } from "./server.ts";

type Action<Name extends CallName> = {
  /** Gives undefined when it failed, and `problem` then says why; or when it is under way already. */
  run(input: Input<Name>, ticket?: string): Promise<Output<Name> | undefined>;
  busy: boolean;
  problem: ProblemView | undefined;
};

const IN_DOUBT: ProblemView = {
  code: "in-doubt",
  message: "The connection was lost, so the outcome is not known yet.",
  next: "It shows here once wt ui answers.",
};

export function useAction<Name extends CallName>(name: Name): Action<Name> {
  const [state, setState] = useState<{ busy: boolean; problem?: ProblemView }>({ busy: false });
  // A double click comes before the button is drawn again.
  const isBusy = useRef(false);
  const run = async (input: Input<Name>, ticket?: string): Promise<Output<Name> | undefined> => {
    if (isBusy.current) return undefined;
    isBusy.current = true;
    setState({ busy: true });
    const onDoubt = (): void => setState({ busy: true, problem: IN_DOUBT });
    const { value, problem } = await act(name, input, { ticket, onDoubt });
    isBusy.current = false;
    setState({ busy: false, problem });
    return value;
  };
  return { run, busy: state.busy, problem: state.problem };
}
