import { resolve } from "node:path";
import type { Search } from "../../azure/arm/workspaces.ts";
import { expandTilde } from "../../platform/paths.ts";
import { userSshConfig } from "../../platform/ssh-hosts.ts";
import type { Parsed } from "../kit/arguments.ts";

export const instanceArgument = {
  type: "positional",
  required: true,
  description: "The compute instance, whose name is also the ssh alias",
} as const;

export const configFlag = {
  type: "string",
  alias: "F",
  valueHint: "file",
  description: "The ssh config (default: ~/.ssh/config)",
} as const;

export const searchFlags = {
  workspace: { type: "string", alias: "w", valueHint: "name", description: "Look only in this workspace" },
  "resource-group": { type: "string", alias: "g", valueHint: "name", description: "Look only in this resource group" },
  subscription: { type: "string", valueHint: "id", description: "The subscription (default: the current one in az)" },
} as const;

export function configPath(flag: string | undefined): string {
  return flag === undefined ? userSshConfig() : resolve(expandTilde(flag));
}

export function searchOf(args: Parsed<typeof searchFlags>): Search {
  return { subscription: args.subscription, resource_group: args["resource-group"], workspace: args.workspace };
}
