// What a VM may ask of the Mac. A request travels as a cmux notification: the kind is its title, the rest its body.

export const REQUEST_KINDS = ["wt-open", "wt-attach", "wt-close"] as const;

export type RowRequest =
  { kind: "wt-open"; path: string } | { kind: "wt-attach" | "wt-close"; repo: string; task: string };

/** Whether a path may be relayed: absolute, in normal form, and with nothing that a shell would read. */
export function isPlainPath(path: string): boolean {
  return path.startsWith("/") && !/[\p{Cc}'"`$\\;]|\/\/|\/$|\/\.\.(\/|$)/u.test(path);
}
