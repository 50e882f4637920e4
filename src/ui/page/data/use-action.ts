import { useState } from "preact/hooks";
import type { CallName, Input, Output, Problem } from "../../protocol.ts";
import { call } from "./server.ts";

type Action<Name extends CallName> = {
  /** Gives undefined when it failed; `problem` then says why. */
  run(input: Input<Name>): Promise<Output<Name> | undefined>;
  busy: boolean;
  problem: Problem | undefined;
};

export function useAction<Name extends CallName>(name: Name): Action<Name> {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  const run = async (input: Input<Name>): Promise<Output<Name> | undefined> => {
    setState({ busy: true });
    const { value, problem } = await call(name, input);
    setState({ busy: false, problem });
    return value;
  };
  return { run, busy: state.busy, problem: state.problem };
}
