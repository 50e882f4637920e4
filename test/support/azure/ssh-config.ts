import type { Lab } from "../lab.ts";

/** Everything that the real ssh resolves for each host, without connecting. */
export function resolved(lab: Lab, config: string, hosts: string[]) {
  return Promise.all(hosts.map((host) => lab.ok(["ssh", "-F", config, "-G", host])));
}

/** A block as the shell tool writes it: nothing ends its section. */
export function shellToolBlock(name: string) {
  return `# >>> azml-ssh-host ${name}
# workspace old, resource group ml
Host ${name}
  HostName 127.0.0.9
  Port 50001
  User azureuser
  IdentitiesOnly yes
# <<< azml-ssh-host ${name}
`;
}
