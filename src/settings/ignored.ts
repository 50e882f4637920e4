// Unknown keys that reading the settings has passed over. The command layer listens; a hook does not.

let listener: ((remark: string) => void) | undefined;
const said = new Set<string>();

export function onIgnoredSetting(listen: (remark: string) => void): void {
  listener = listen;
}

/** Each is told once, however often its file is read. */
export function noteIgnoredSetting(source: string, key: string): void {
  const remark = `${source}: ${key} is not a setting of this release, and is ignored.`;
  if (!said.has(remark)) listener?.(remark);
  said.add(remark);
}
