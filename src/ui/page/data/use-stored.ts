import { useState } from "preact/hooks";

/** State that survives a reload, such as a draft. Mount it anew when `key` changes. */
export function useStored<Value>(key: string, blank: Value): [Value, (change: (old: Value) => Value) => void] {
  // Another tab may have written since.
  const read = (): Value => JSON.parse(localStorage.getItem(key) ?? "null") ?? blank;
  const [value, setValue] = useState(read);
  const update = (change: (old: Value) => Value): void => {
    const next = change(read());
    if (JSON.stringify(next) === JSON.stringify(blank)) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(next));
    setValue(next);
  };
  return [value, update];
}
