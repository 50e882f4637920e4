import { editedJsonc, parseJsonc } from "../../../platform/jsonc.ts";
import { type SettingsFormat, valueAt } from "./format.ts";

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
