const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
const QUOTED = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;

/** Splits an alias as git and gh do. Quotes and backslashes work as in a shell, but `(`, `;` and `$` are text. */
export function aliasWords(alias: string): string[] {
  return (alias.match(WORD) ?? []).map((word) =>
    word.replace(QUOTED, (_, escaped?: string, single?: string, double = "") => {
      return escaped ?? single ?? double.replace(/\\(.)/gs, "$1");
    }),
  );
}
