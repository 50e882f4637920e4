import { asWtError } from "../../platform/errors.ts";

/** Only `failed` makes the doctor fail. A `warning` is a state that the user may have chosen. */
export type DoctorCheck = {
  name: string;
  status: "ok" | "absent" | "warning" | "failed";
  message: string;
  /** The command to run, or else what to do. */
  repair: string | null;
};

/** `fix` is a repair that can lose nothing. It returns what it did. */
export type DoctorFinding = DoctorCheck & { fix?: () => string | Promise<string> };

export const FIX = "wt doctor --fix";

export function ok(name: string, message: string): DoctorFinding {
  return { name, status: "ok", message, repair: null };
}

/** Something optional that this machine does not have. */
export function absent(name: string, message: string): DoctorFinding {
  return { name, status: "absent", message, repair: null };
}

export function warning(name: string, message: string, repair: string, fix?: DoctorFinding["fix"]): DoctorFinding {
  return { name, status: "warning", message, repair, fix };
}

export function failure(name: string, message: string, repair: string, fix?: DoctorFinding["fix"]): DoctorFinding {
  return { name, status: "failed", message, repair, fix };
}

/** For a look that threw. */
export function failureFrom(name: string, error: unknown): DoctorFinding {
  const { message, details } = asWtError(error);
  return failure(name, message, details.next.replace(/^Run: /, ""));
}

/** Returns what it found, or throws the cause and the fix. */
export type Probe = () => string | Promise<string>;

export async function attempt(name: string, probe: Probe): Promise<DoctorFinding> {
  try {
    return ok(name, await probe());
  } catch (error) {
    return failureFrom(name, error);
  }
}

export function isHealthy(checks: DoctorCheck[]): boolean {
  return checks.every(({ status }) => status !== "failed");
}
