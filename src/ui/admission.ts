// Who may talk to the server. Any website that the person visits can send requests to loopback, and so can
// every other user of the machine.
import { timingSafeEqual } from "node:crypto";

export type Knock = {
  host: string | null;
  origin: string | null;
  token: string | null;
  /** A browser names no origin when it opens an address, and names one for every call and socket. */
  opensPage: boolean;
};
export type Refusal = { status: 401 | 403; reason: string };

/** Any port, since an ssh tunnel may listen on another. A name that merely resolves to loopback is refused. */
const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d{1,5})?$/;

/** Null when the request may pass. */
export function refusalOf({ host, origin, token, opensPage }: Knock, secret: string): Refusal | null {
  if (host === null || !LOOPBACK.test(host)) return { status: 403, reason: "This page is served to 127.0.0.1 only." };
  if (origin === null ? !opensPage : origin !== `http://${host}`)
    return { status: 403, reason: "Only the page itself may ask this." };
  const [given, wanted] = [Buffer.from(token ?? ""), Buffer.from(secret)];
  if (given.length === wanted.length && timingSafeEqual(given, wanted)) return null;
  return {
    status: 401,
    reason:
      "Open the whole address that wt ui printed. Its token is new each time it starts. What you had open comes back with it.",
  };
}
