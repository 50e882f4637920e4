// What the stand-in's handlers are given, and give back.
import type { operations } from "@octokit/openapi-types";
import * as v from "valibot";
import * as shapes from "./shapes.ts";
import type { State } from "./state.ts";

export type Answer = { status: number; body: unknown; next?: string; plain?: boolean };
export type Call = { state: State; url: URL; body: unknown; params: string[] };
export type Sent<Name extends keyof operations> = operations[Name] extends { requestBody?: { content: infer Content } }
  ? Content[keyof Content]
  : never;

export function refusal(status: number, message: string, detail?: string): Answer {
  const errors = detail ? [{ code: "custom", message: detail }] : undefined;
  const body: shapes.Schemas["validation-error"] = { message, errors, documentation_url: `${shapes.API}/docs` };
  return { status, body };
}

export const Sha = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}$/));
