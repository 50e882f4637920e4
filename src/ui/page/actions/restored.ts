import type { Output } from "../../protocol.ts";
import { go } from "../data/route.ts";
import type { ActionApi } from "./context.ts";

export function announceRestored(repo: string, { name, remarks }: Output<"restore">, tell: ActionApi["tell"]): void {
  tell({ text: [`Restored ${name}.`, ...remarks].join(" ") });
  go({ repo, task: name });
}
