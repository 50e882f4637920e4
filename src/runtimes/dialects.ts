// The agent CLIs, by the part of each that a hook loads. The compiler holds `RUNTIMES` to the same names.
import { claudeDialect } from "./claude/dialect.ts";
import { codexDialect } from "./codex/dialect.ts";
import { kimiDialect } from "./kimi/dialect.ts";

export const DIALECTS = { claude: claudeDialect, codex: codexDialect, kimi: kimiDialect };
