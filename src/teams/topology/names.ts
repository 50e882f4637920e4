export const COORDINATOR = "coordinator";
export const DEFAULT_MAIL_FOLDER = ".mwa";
