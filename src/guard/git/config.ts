export type ConfigEntry = [key: string, value: string];

/** Git's settings, each with all its values. */
export class ConfigValues {
  readonly #entries: ConfigEntry[];

  constructor(entries: ConfigEntry[]) {
    this.#entries = entries.map(([key, value]) => [canonical(key), value]);
  }

  with(...entries: ConfigEntry[]): ConfigValues {
    return entries.length > 0 ? new ConfigValues([...this.#entries, ...entries]) : this;
  }

  without(key: string): ConfigValues {
    const unwanted = canonical(key);
    return new ConfigValues(this.#entries.filter(([own]) => own !== unwanted));
  }

  entries(): ConfigEntry[] {
    return [...this.#entries];
  }

  all(key: string): string[] {
    const wanted = canonical(key);
    return this.#entries.flatMap(([own, value]) => (own === wanted ? [value] : []));
  }

  get(key: string): string | undefined {
    return this.all(key).at(-1);
  }

  isOn(key: string): boolean {
    return !/^(false|no|off|0|)$/i.test(this.get(key) ?? "");
  }

  /** The entries `<section>.<subsection>.<name>`, as subsection and value. Both arguments are in lower case. */
  subsections(section: string, name: string): ConfigEntry[] {
    return this.#entries
      .filter(([key]) => key.startsWith(`${section}.`) && key.slice(section.length + 1).endsWith(`.${name}`))
      .map(([key, value]) => [key.slice(section.length + 1, -name.length - 1), value]);
  }
}

/** Only the subsection keeps its letter case. */
function canonical(key: string): string {
  const [start, end] = [key.indexOf(".") + 1, key.lastIndexOf(".")];
  if (start > end) return key.toLowerCase();
  return key.slice(0, start).toLowerCase() + key.slice(start, end) + key.slice(end).toLowerCase();
}
