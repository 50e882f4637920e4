import * as v from "valibot";
import { readSettings } from "../settings/settings.ts";

const Seconds = v.pipe(v.number(), v.minValue(0), v.maxValue(3600));

const Settings = v.object({
  github: v.optional(
    v.strictObject({
      timeout_seconds: v.optional(v.pipe(Seconds, v.gtValue(0)), 30),
      write_gap_seconds: v.optional(Seconds, 1),
    }),
    {},
  ),
});

export function githubSettings(): v.InferOutput<typeof Settings>["github"] {
  return readSettings(Settings).github;
}
