// What is legal in a topology and yet probably not meant.
import { listSome } from "../../platform/text.ts";
import { isGlob, normalizePattern, scopeCheck } from "../../tasks/scope.ts";
import type { Member } from "./schema.ts";
import { scopeOf } from "./schema.ts";

/** `files` are the repo's tracked files. */
export function scopeWarnings(members: Member[], files: string[]): string[] {
  return [...overlaps(members, files), ...members.flatMap((member) => wrongCase(member, files))];
}

/** Two globs cannot be compared as text, so the scopes are tried on the real files and on what the patterns name. */
function overlaps(members: Member[], files: string[]): string[] {
  const named = members.flatMap(({ allowed_paths }) =>
    (allowed_paths.length > 0 ? allowed_paths : ["."]).map(normalizePattern),
  );
  const samples = [...new Set([...named, ...files])];
  const writable = members.map((member) => {
    const check = scopeCheck(scopeOf(member));
    return { name: member.name, paths: new Set(samples.filter((path) => check(path) === null)) };
  });
  return writable.flatMap((first, index) =>
    writable.slice(index + 1).flatMap((second) => {
      const shared = first.paths.intersection(second.paths);
      const patterns = named.filter((pattern) => shared.has(pattern));
      const shown = [...(patterns.length > 0 ? new Set(patterns) : shared)];
      return shown.length > 0 ? [`The scopes of ${first.name} and ${second.name} overlap in ${listSome(shown)}.`] : [];
    }),
  );
}

function wrongCase({ name, allowed_paths, forbidden_paths }: Member, files: string[]): string[] {
  return [...allowed_paths, ...forbidden_paths].flatMap((written) => {
    const prefix = `${normalizePattern(written)}/`;
    if (isGlob(written) || files.some((file) => `${file}/`.startsWith(prefix))) return [];
    const lower = prefix.toLowerCase();
    const real = files.find((file) => `${file.toLowerCase()}/`.startsWith(lower))?.slice(0, prefix.length - 1);
    return real
      ? [`${written} in the scope of ${name} matches nothing: letter case counts, and the repository has ${real}.`]
      : [];
  });
}
