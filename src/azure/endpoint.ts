// Where an instance listens. Azure's values pass through here before they reach the ssh config.
import * as v from "valibot";
import { failed, usage } from "../platform/errors.ts";
import { describeIssue } from "../platform/validate.ts";
import { badAnswer } from "./arm/failure.ts";
import type { Compute } from "./arm/instances.ts";

export const SSH_PORT = 22;
const MAX_PORT = 65_535;
const DEFAULT_ADMIN = "azureuser";

const endpointSchema = v.object({
  // An IPv6 zone, `%eth0`, would be a token to ssh.
  address: v.pipe(v.string(), v.ip("not an IP address"), v.excludes("%", "not an IP address")),
  port: v.pipe(
    v.number(),
    v.check((port) => Number.isInteger(port) && port >= 1 && port <= MAX_PORT, "not a port number"),
  ),
  user: v.pipe(v.string(), v.regex(/^\w[\w.-]{0,63}$/, "not a user name")),
  private: v.boolean(),
});

export type Endpoint = v.InferOutput<typeof endpointSchema>;
export type ReportedEndpoint = Omit<Endpoint, "address"> & { address: string | null };
/** The user's overrides. */
export type EndpointChoice = { private?: boolean; port?: number };

/** Unchecked, so only for showing. `sshPort` is the port on the public address. */
export function reportedEndpoint(instance: Compute, route: EndpointChoice = {}): ReportedEndpoint {
  const { sshSettings, connectivityEndpoints: addresses } = instance;
  const isPrivate = route.private || !instance.enableNodePublicIp;
  return {
    address: (isPrivate ? addresses.privateIpAddress : addresses.publicIpAddress) || null,
    port: route.port ?? (isPrivate ? SSH_PORT : (sshSettings.sshPort ?? SSH_PORT)),
    user: sshSettings.adminUserName || DEFAULT_ADMIN,
    private: isPrivate,
  };
}

export function checkedEndpoint(instance: Compute, route: EndpointChoice): Endpoint {
  if (route.port !== undefined && route.port > MAX_PORT) {
    throw usage("bad-value", `--port ${route.port} is not a port number.`, `Give one from 1 to ${MAX_PORT}.`);
  }
  const reported = reportedEndpoint(instance, route);
  if (reported.address === null) throw noAddress(instance, reported);
  const result = v.safeParse(endpointSchema, reported);
  if (!result.success) throw badAnswer(instance.name, describeIssue(result.issues[0]));
  return result.output;
}

export function isRunning(state: string): boolean {
  return state === "Running" || state === "JobRunning";
}

/** What to do about an instance that is not running. */
export function stateAdvice(state: string): string {
  if (/^Stopp/.test(state)) return "Start it in Azure ML Studio, then run this again.";
  if (/^(Starting|Restarting|Creating|(User)?SettingUp)$/.test(state))
    return "Wait until it runs, then run this again.";
  return "Look at it in Azure ML Studio.";
}

function noAddress({ name, state, connectivityEndpoints }: Compute, reported: ReportedEndpoint): Error {
  const message = `${name} is ${state} and has no ${reported.private ? "private" : "public"} address.`;
  const canGoPrivate = isRunning(state) && connectivityEndpoints.privateIpAddress;
  return failed("no-address", message, canGoPrivate ? "From its virtual network, use --private." : stateAdvice(state));
}
