import type { VNode } from "preact";
import type { PermissionView, TaskKey } from "../../protocol.ts";
import { ActButton } from "../actions/act-button.tsx";
import { exactly } from "../parts/exact.tsx";

/** The answer carries the request's id, so it never reaches a later one. */
export function PermissionCard({ target, id, text }: PermissionView & { target: TaskKey }): VNode {
  return (
    <div class="permission">
      <pre>{exactly(text)}</pre>
      <ActButton name="answer" input={{ ...target, request: id, decision: "yes" }} label="Allow" primary />
      <ActButton name="answer" input={{ ...target, request: id, decision: "no" }} label="Deny" />
    </div>
  );
}
