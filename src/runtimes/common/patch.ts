// The paths in Codex's `apply_patch` text. Codex trims a header's line, except inside an update, where a leading
// space marks a line of context.
const HEADER = /^(\s*\*\*\* (Add File|Update File|Delete File|Move to): )(.*\S)(\s*)$/s;

export function mapPatchPaths(patch: string, change: (path: string) => string): string {
  let inUpdate = false;
  const lines = patch.split("\n").map((line) => {
    const [, marker, kind, path, end] =
      (!inUpdate || line.startsWith("*")) && line.includes("*** ") ? (HEADER.exec(line) ?? []) : [];
    if (path === undefined) return line;
    inUpdate = kind === "Update File" || kind === "Move to";
    return `${marker}${change(path)}${end}`;
  });
  return lines.join("\n");
}

export function patchPaths(patch: string): string[] {
  const paths: string[] = [];
  mapPatchPaths(patch, (path) => {
    paths.push(path);
    return path;
  });
  return paths;
}
