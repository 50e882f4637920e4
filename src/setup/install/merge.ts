// JSON files that other programs write too. Only our own values are edited, and an uninstall gives back the rest
// byte for byte if nobody else has changed the file.
import { rmSync } from "node:fs";
import * as v from "valibot";
import { readRaw, readTextIfExists, writeAtomic } from "../../platform/files.ts";
import { editedJsonc, type JsonEdit, parseJsonc, readJsonc } from "../../platform/jsonc.ts";
import { realPath, withTilde } from "../../platform/paths.ts";
import { validate } from "../../platform/validate.ts";
import type { Plan } from "./plan.ts";
import { type MergedFile, type MergedValue, quickHash, type Receipt } from "./receipt.ts";

export type WantedValue = Omit<MergedValue, "previous"> & {
  /** Replace even a value of ours that the user has changed since. */
  force: boolean;
  /** The file's format needs it, so it is not ours to take out again. */
  lasting?: boolean;
};

const Table = v.optional(
  v.pipe(
    v.custom<unknown>((value) => !Array.isArray(value), "expected an object"),
    v.record(v.string(), v.unknown()),
  ),
  {},
);
const List = v.optional(v.array(v.record(v.string(), v.unknown())), []);

export function valueVerdict(
  present: unknown,
  recorded: MergedValue | undefined,
  wanted: WantedValue,
): "leave" | "write" | "changed-by-user" {
  if (Bun.deepEquals(present, wanted.value)) return "leave";
  const isOursToSet = present === undefined || !recorded || Bun.deepEquals(present, recorded.value);
  return isOursToSet || wanted.force ? "write" : "changed-by-user";
}

/** Whether the file is as our last edit left it, so that its former text can be put back whole. */
export function isAsWritten(path: string, { undo }: MergedFile): boolean {
  return undo?.written === quickHash(readRaw(path) ?? "");
}

/** Makes our values in one file exactly `wanted`. */
export function planMerge(plan: Plan, path: string, wanted: WantedValue[]): void {
  const record = plan.receipt.merged[path];
  if (record?.undo && wanted.length === 0 && isAsWritten(path, record)) {
    planExactUndo(plan, path, record.undo.original);
    return;
  }
  if (!record && wanted.length === 0) return;
  const data = readJsonc(path);
  const { edits, values } = chooseEdits(plan, path, data, wanted);
  if (edits.length === 0) {
    plan.steps.push({ apply: () => recordMerge(plan.receipt, path, { values, undo: record?.undo ?? null }) });
    return;
  }
  const detail = edits.map(({ key }) => key.join(".")).join(", ");
  plan.steps.push({
    change: { action: wanted.length > 0 ? "merge" : "restore", path, detail },
    apply: () => applyEdits(plan, path, edits, values),
  });
}

/** The edits to make, where an undefined value deletes, and the values that are ours afterwards. */
function chooseEdits(
  plan: Plan,
  path: string,
  data: unknown,
  wanted: WantedValue[],
): { edits: MergedValue[]; values: MergedValue[] } {
  const recorded = plan.receipt.merged[path]?.values ?? [];
  const sameKey = (one: MergedValue) => (other: MergedValue) => Bun.deepEquals(one.key, other.key);
  const edits: MergedValue[] = [];
  const values: MergedValue[] = [];
  for (const value of wanted) {
    const present = findValue(data, value, path).value;
    const ours = recorded.find(sameKey(value));
    const verdict = valueVerdict(present, ours, value);
    if (verdict === "write") edits.push(value);
    if (value.lasting) continue;
    if (verdict === "write") values.push({ ...value, previous: ours ? ours.previous : present });
    else if (ours) values.push(verdict === "leave" ? { ...ours, value: value.value } : ours);
    if (verdict === "changed-by-user")
      plan.remarks.push(`${describe(value, path)} stays as you changed it; --refresh-config renews it.`);
  }
  for (const ours of recorded.filter((value) => !wanted.some(sameKey(value)))) {
    const present = findValue(data, ours, path).value;
    if (Bun.deepEquals(present, ours.value)) edits.push({ ...ours, value: ours.previous });
    else if (present !== undefined) plan.remarks.push(`${describe(ours, path)} stays as you changed it.`);
  }
  return { edits, values };
}

/** Reads the file anew, since its own program may have written to it while the binaries were copied. */
function applyEdits(plan: Plan, path: string, edits: MergedValue[], values: MergedValue[]): void {
  const record = plan.receipt.merged[path];
  const original = readRaw(path);
  const earlier = record ? isAsWritten(path, record) && record.undo : { original };
  let text = readTextIfExists(path) ?? "";
  // One at a time, since an edit moves the items of a list.
  for (const edit of edits) {
    text = editedJsonc(text, [{ ...findValue(parseJsonc(text, path), edit, path), value: edit.value }]);
  }
  const content = original?.startsWith("\uFEFF") ? `\uFEFF${text}` : text;
  const undo = earlier ? { original: earlier.original, written: quickHash(content) } : null;
  plan.makeFolderFor(path);
  plan.transact(
    path,
    (receipt) => recordMerge(receipt, path, { values, undo }),
    () => writeAtomic(path, content),
  );
}

function planExactUndo(plan: Plan, path: string, original: string | null): void {
  const undo = (): void => (original === null ? rmSync(realPath(path)) : writeAtomic(path, original));
  plan.steps.push({
    change: { action: original === null ? "remove" : "restore", path },
    apply: () => plan.transact(path, ({ merged }) => delete merged[path], undo),
  });
}

function recordMerge({ merged }: Receipt, path: string, file: MergedFile): void {
  if (file.values.length > 0) merged[path] = file;
  else delete merged[path];
}

/** Where a key is in a file's data, or where it would go, and the value there. */
export function findValue(
  data: unknown,
  { key, inList }: Pick<MergedValue, "key" | "inList">,
  source: string,
): JsonEdit {
  const field = (table: unknown, name: string): unknown => validate(Table, table, source)[name];
  if (!inList) return { path: key, value: key.reduce(field, data) };
  const listPath = key.slice(0, -1);
  const items = validate(List, listPath.reduce(field, data), source);
  const index = items.findIndex(({ id }) => id === key.at(-1));
  return { path: [...listPath, index], value: items[index], insert: index < 0 };
}

function describe({ key }: MergedValue, path: string): string {
  return `${key.join(".")} in ${withTilde(path)}`;
}
