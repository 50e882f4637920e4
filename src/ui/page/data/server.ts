import type { CallName, Input, Output, ProblemView } from "../../protocol.ts";

export type CallResult<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: ProblemView };

export const STOPPED: ProblemView = {
  code: "stopped",
  message: "wt ui does not answer, so this page is out of date.",
  next: "It keeps trying. If wt ui was stopped, run it again and open the new address.",
};

export const RESTARTED: ProblemView = {
  code: "restarted",
  message: "wt ui was restarted, so this page is out of date.",
  next: "Open the address that it printed, and this view comes back.",
};

const RETRY_MS = 1000;

/** The token is that of an earlier run, and asking again cannot help. */
let isRefused = false;

export function addressOf(path: string, ticket?: string): URL {
  const address = new URL(path + location.search, location.origin);
  if (ticket) address.searchParams.set("ticket", ticket);
  return address;
}

export function call<Name extends CallName>(name: Name, input: Input<Name>): Promise<CallResult<Output<Name>>> {
  return post(name, input);
}

/** A lost connection says nothing of what became of an action, so the server is asked until it tells. */
export async function act<Name extends CallName>(
  name: Name,
  input: Input<Name>,
  { ticket = crypto.randomUUID(), onDoubt }: { ticket?: string; onDoubt?: () => void } = {},
): Promise<CallResult<Output<Name>>> {
  let answer = await post<Output<Name>>(name, input, ticket);
  while (answer.problem === STOPPED) {
    onDoubt?.();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    answer = await post("outcome", {}, ticket);
  }
  return answer;
}

async function post<Value>(name: string, input: object, ticket?: string): Promise<CallResult<Value>> {
  if (isRefused) return { problem: RESTARTED };
  try {
    // The note of a look is sent as the page closes.
    const request = { method: "POST", body: JSON.stringify(input), keepalive: name === "looked" };
    const response = await fetch(addressOf(`/api/${name}`, ticket), request);
    isRefused ||= response.status === 401;
    if (isRefused) return { problem: RESTARTED };
    if (response.status === 413)
      return { problem: { code: "too-large", message: "That is too long to send.", next: "" } };
    const body = await response.json();
    return response.ok ? { value: body } : { problem: body };
  } catch {
    return { problem: STOPPED };
  }
}
