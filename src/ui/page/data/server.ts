import type { CallName, Input, Output, Problem } from "../../protocol.ts";

export type Answer<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: Problem };

export const STOPPED: Problem = {
  code: "stopped",
  message: "wt ui does not answer, so this page is out of date.",
  next: "If it was stopped, run wt ui again and open the new address.",
};

export function addressOf(path: string): URL {
  return new URL(path + location.search, location.origin);
}

export async function call<Name extends CallName>(name: Name, input: Input<Name>): Promise<Answer<Output<Name>>> {
  try {
    const response = await fetch(addressOf(`/api/${name}`), { method: "POST", body: JSON.stringify(input) });
    const body = await response.json();
    return response.ok ? { value: body } : { problem: body };
  } catch {
    return { problem: STOPPED };
  }
}
