// What only cmux has: the relay between a VM and the Mac, and the settings and checks that go with it.
export { cmuxChecks } from "./checks.ts";
export { findCmux, limitCmuxCalls } from "./cli.ts";
export { automationsPath, cmuxActions, cmuxSettingsPath, relayRule, reloadCmux } from "./config.ts";
export { isRowOf } from "./identity.ts";
export { dismissNotification, findNotification, notifyInAnyRow } from "./notifications.ts";
export { findRelay, isPlainPath, REQUEST_KINDS, type RowRequest } from "./relay.ts";
export { cmuxRows } from "./rows.ts";
export { rowAddress, statusHookProgram } from "./vm-session.ts";
export { type CmuxWorkspace, closeWorkspace, findWorkspace, runsAgent } from "./workspaces.ts";
