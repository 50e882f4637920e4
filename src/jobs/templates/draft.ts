import { existsSync } from "node:fs";
import { refused } from "../../platform/errors.ts";
import { writeAtomic } from "../../platform/files.ts";
import { AGENT_NAMES } from "../../runtimes/registry.ts";
import { CAPTURE_HEADINGS, checkedTemplateId } from "./template.ts";

/** Writes a template's outline, which is valid once each TODO is replaced. Never replaces a file. */
export function draftTemplate(id: string, path: string): void {
  const title = checkedTemplateId(id).replace(/(^|-)(.)/g, (_, dash, first) => `${dash && " "}${first.toUpperCase()}`);
  if (existsSync(path)) throw refused("file-exists", `${path} exists already.`, "Edit it, or pass another --output.");
  const sections = CAPTURE_HEADINGS.map((heading) => `## ${heading}\n\nTODO\n`);
  const head = `---
id: "${id}"
name: "${title}"
description: Instructions for the ${title} agent
kind: agent-template
version: 1
capabilities: [ask]
runtime_compatibility: [${AGENT_NAMES.join(", ")}, shell]
tags: [captured-workflow]
inputs: [a request]
outputs: [an answer]
---

# ${title}
`;
  writeAtomic(path, [head, ...sections].join("\n"));
}
