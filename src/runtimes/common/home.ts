import { join } from "node:path";
import { homeDir } from "../../platform/paths.ts";
import type { Runtime } from "../runtime.ts";

/** `usual` is the folder's name in the user's home. */
export function cliHome(variable: string, usual: string): Runtime["home"] {
  return { variable, folder: () => process.env[variable] || join(homeDir(), usual) };
}
