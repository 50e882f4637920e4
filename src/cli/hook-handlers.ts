import type { HookHandler } from "../sessions/hook/event.ts";
import { teamHook } from "../teams/hook.ts";
import { pillHook } from "./pill-hook.ts";

/** What the layers above sessions add to `wt hook`. All of them run, and their answers are joined. */
export const HOOK_HANDLERS: HookHandler[] = [teamHook, pillHook];
