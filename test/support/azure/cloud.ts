// The state behind the stand-in `az`. Every address it hands out is on loopback.
import { join } from "node:path";
import { shellLine } from "../../../src/platform/shell-quote.ts";
import type { Lab } from "../lab.ts";
import { confineSsh } from "../sshd.ts";

export const SUBSCRIPTION = "11111111-1111-4111-8111-111111111111";
export const OTHER_SUBSCRIPTION = "22222222-2222-4222-8222-222222222222";

export type Refusal = "Unauthorized" | "Forbidden" | "Not Found" | "Too Many Requests" | "Bad Request";
type Resource = { name: string; properties: { computeType: string; properties?: any } };
type Workspace = { name: string; group: string; subscription: string; computes: Resource[]; refusal?: Refusal };
/** The first subscription is the current one. `throttle` refuses the first requests for each address. */
export type Cloud = {
  login: "valid" | "expired" | "none";
  subscriptions: string[];
  workspaces: Workspace[];
  throttle?: { times: number; seconds: number };
};

type InstanceOptions = {
  state?: string;
  ssh?: "Enabled" | "Disabled";
  user?: string;
  port?: number;
  key?: string;
  /** "gone" is a public instance that has no address now; "private" never has one. */
  network?: "public" | "gone" | "private";
};

export function instance(name: string, options: InstanceOptions = {}): Resource {
  const { state = "Running", ssh = "Enabled", user = "azureuser", port = 50_000, key, network = "public" } = options;
  const properties = {
    state,
    vmSize: "STANDARD_DS3_V2",
    enableNodePublicIp: network !== "private",
    sshSettings: { sshPublicAccess: ssh, adminUserName: user, sshPort: port, adminPublicKey: key },
    connectivityEndpoints: {
      publicIpAddress: network === "public" ? "127.0.0.1" : null,
      privateIpAddress: network === "private" ? "127.0.0.1" : "127.0.0.2",
    },
  };
  return { name, properties: { computeType: "ComputeInstance", properties } };
}

export function cluster(name: string): Resource {
  return { name, properties: { computeType: "AmlCompute" } };
}

export class Azure {
  readonly cloud: Cloud = { login: "valid", subscriptions: [SUBSCRIPTION, OTHER_SUBSCRIPTION], workspaces: [] };

  constructor(readonly lab: Lab) {
    const az = shellLine([process.execPath, join(import.meta.dir, "az.ts"), lab.file("azure")]);
    lab.bin.write("az", `#!/bin/sh\nexec ${az} "$@"\n`, 0o755);
    lab.write("azure/calls", "");
    confineSsh(lab);
  }

  workspace(name: string, computes: Resource[] = [], rest: Partial<Workspace> = {}) {
    const workspace = { name, group: "ml", subscription: SUBSCRIPTION, computes, ...rest };
    this.cloud.workspaces.push(workspace);
    return workspace;
  }

  get calls() {
    return this.lab.read("azure/calls").split("\n").filter(Boolean);
  }

  /** Runs azml-ssh-host against the cloud as it is now. A call that `az` does not know fails the test. */
  async run(...args: string[]) {
    this.lab.write("azure/cloud.json", JSON.stringify(this.cloud));
    const result = await this.lab.run(["azml-ssh-host", ...args]);
    if (this.lab.exists("azure/unknown")) throw new Error(`az refused: ${this.lab.read("azure/unknown")}`);
    return result;
  }
}
