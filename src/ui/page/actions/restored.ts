import type { Output } from "../../protocol.ts";
import { go } from "../data/route.ts";
import type { ActionApi } from "./context.ts";

export function announceRestored(repo: string, { name, dropped }: Output<"restore">, tell: ActionApi["tell"]): void {
  const lost = dropped.length > 0 ? ` These were not kept; make them again: ${dropped.join(", ")}` : "";
  tell({ text: `Restored ${name}.${lost}` });
  go({ repo, task: name });
}
