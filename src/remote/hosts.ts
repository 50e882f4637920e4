import { run } from "../platform/process.ts";
import { HOST_ALIAS } from "../platform/ssh-alias.ts";
import { namedHosts, userSshConfig } from "../platform/ssh-hosts.ts";
import { SURVEY } from "./ssh.ts";

/** Every alias in the user's ssh config that `-H` takes. */
export function hostAliases(): string[] {
  const names = namedHosts(userSshConfig()).flatMap(({ keyword, name }) => (keyword === "host" ? [name] : []));
  return [...new Set(names)].filter((name) => HOST_ALIAS.test(name));
}

/** The first alias of each login, so that a machine with two names is not counted twice. */
export async function distinctHosts(): Promise<string[]> {
  const aliases = hostAliases();
  const logins = await Promise.all(aliases.map(loginOf));
  return aliases.filter((_, index) => logins.indexOf(logins[index] ?? "") === index);
}

async function loginOf(alias: string): Promise<string> {
  const { stdout } = await run(["ssh", "-G", "--", alias], SURVEY);
  const login = stdout.match(/^(user|hostname|port|proxyjump) .*/gm)?.join();
  // A proxy command may choose the machine by the alias alone.
  return login && !/^proxycommand /m.test(stdout) ? login : alias;
}
