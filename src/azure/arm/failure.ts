import { failed, type WtError } from "../../platform/errors.ts";
import { firstLine } from "../../platform/text.ts";

/** Reads a failed `az rest`. It prints no status number, only `Reason Phrase({body})`, so the phrase decides. */
export function azFailure(stderr: string, what: string): WtError {
  const phrase = /^(?:ERROR: )?([A-Z][A-Za-z ]+)(?:\(|\r?$)/m.exec(stderr)?.[1];
  if (phrase === "Not Found") {
    return failed("azure-not-found", `Azure has no ${what}.`, "Check the name, and the login: az account show");
  }
  if (phrase === "Forbidden") {
    return failed("azure-forbidden", `You have no access to ${what}.`, "Ask its owner for the Reader role.");
  }
  if (phrase === "Too Many Requests") {
    return failed("azure-throttled", `Azure is throttling requests for ${what}.`, "Wait a minute, then try again.");
  }
  if (stderr.includes("InvalidAuthenticationTokenTenant")) {
    return failed("azure-login", `Your Azure login is for another tenant than ${what}.`, "Run: az login --tenant <id>");
  }
  if (phrase === "Unauthorized" || /AADSTS\d+|az login/.test(stderr)) {
    return failed("azure-login", "Your Azure login is missing or has expired.", "Run: az login");
  }
  const reason = /^ERROR: (.*)/m.exec(stderr)?.[1] ?? firstLine(stderr);
  return failed("azure-failed", `Could not read ${what}: ${reason}`, "Check the network and az, then try again.");
}

export function badAnswer(what: string, problem: string): WtError {
  const message = `Azure's description of ${what} cannot be used: ${problem}.`;
  return failed("azure-bad-answer", message, "Look at it in Azure ML Studio, then run the command again.");
}
