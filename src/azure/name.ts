import { usage } from "../platform/errors.ts";

/** The name is also an ssh alias, a marker and part of a URL, and needs quoting in none of them. */
export function checkInstanceName(name: string): void {
  if (/^[A-Za-z0-9][A-Za-z0-9-]{0,63}$/.test(name)) return;
  const message = `${JSON.stringify(name)} is not an instance name, which has only letters, digits and dashes.`;
  throw usage("bad-name", message, "See the instances with: azml-ssh-host list");
}
