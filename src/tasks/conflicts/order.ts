/**
 * An order that lands many tasks before anyone must resolve a conflict. First come tasks that conflict with none
 * before them, the least entangled first; then the rest; last, those that conflict with their base already.
 */
export function landingOrder(names: string[], pairs: { a: string; b: string }[], stuck: string[]): string[] {
  const rivals = new Map(names.map((name) => [name, new Set<string>()]));
  for (const { a, b } of pairs) {
    rivals.get(a)?.add(b);
    rivals.get(b)?.add(a);
  }
  const clear = new Set<string>();
  const [later, last]: [string[], string[]] = [[], []];
  for (const [name, own] of [...rivals].sort(([, a], [, b]) => a.size - b.size)) {
    if (stuck.includes(name)) last.push(name);
    else if (own.isDisjointFrom(clear)) clear.add(name);
    else later.push(name);
  }
  return [...clear, ...later, ...last];
}
