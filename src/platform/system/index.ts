import { linux } from "./linux.ts";
import { macOs } from "./macos.ts";
import type { System } from "./system.ts";

export const SYSTEM: System = process.platform === "linux" ? linux : macOs("/bin/ps", "lsof");
