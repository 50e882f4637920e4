import { editedJsonc, parseJsonc } from "../../../platform/jsonc.ts";
export type KeyPath = string[];
export type Setting = { path: KeyPath; value: unknown };

/** Edits a settings file's text, leaving the rest of it alone. Texts have no BOM. */
export type SettingsFormat = {
  /** Throws an error that names `source` and the place. */
  parse(text: string, source: string): unknown;
  /** The entries must be absent. */
  add(text: string, entries: Setting[]): string;
  remove(text: string, paths: KeyPath[]): string;
};

export function valueAt(data: unknown, path: KeyPath): unknown {
  return path.reduce((value, key) => (isTable(value) ? value[key] : undefined), data);
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const JSON_SETTINGS: SettingsFormat = {
  parse: (text, source) => parseJsonc(text, source) ?? {},
  add: editedJsonc,
  remove: (text, paths) =>
    paths.reduce((edited, path) => {
      const parent = path.slice(0, -1);
      const isAlone = Object.keys(valueAt(parseJsonc(edited, ""), parent) ?? {}).length === 1;
      return editedJsonc(edited, [{ path: isAlone ? parent : path, value: undefined }]);
    }, text),
};
