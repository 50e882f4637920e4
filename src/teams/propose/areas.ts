// Cuts a repository into areas, and joins those that its history says belong together. No I/O.
import { posix } from "node:path";

export type Area = { folders: string[]; files: number };

const MANIFEST = /(^|\/)(package\.json|Cargo\.toml|go\.mod|pyproject\.toml|pom\.xml|build\.gradle(\.kts)?)$/;
const NOT_SOURCE = /(^|\/)(\.[^/]+|node_modules|vendor|third_party|dist|fixtures|testdata)\//;
const TEST_FOLDER = /^(tests?|spec|__tests__)$/;
/** Two areas are one when this share of the commits that touch either touch both. */
const JOINED_SHARE = 0.5;
export const FEWEST_SHARED_COMMITS = 3;

/** The source folders, each with the test folders that bear its name: `test/cart` goes with `src/cart`. */
export function findAreas(tracked: string[]): Area[] {
  const files = tracked.filter((file) => file.includes("/") && !NOT_SOURCE.test(file));
  const tests = files.filter((file) => TEST_FOLDER.test(prefix(file, 1)));
  const areas = sourceAreas(files.filter((file) => !TEST_FOLDER.test(prefix(file, 1))));
  const subjectOf = (folder: string): Area | undefined =>
    areas.find(({ folders: [first = ""] }) => posix.basename(first) === posix.basename(folder));
  for (const [top, inside] of Map.groupBy(tests, (file) => prefix(file, 1))) {
    const mirrors = countBy(inside, (file) =>
      [2, 3].map((depth) => prefix(posix.dirname(file), depth)).find((folder) => folder !== top && subjectOf(folder)),
    );
    if (mirrors.length === 0) areas.push({ folders: [top], files: inside.length });
    for (const mirror of mirrors) {
      const subject = subjectOf(mirror.folders[0] ?? "");
      if (subject) Object.assign(subject, joined(subject, mirror));
    }
  }
  return areas;
}

/** `commits` lists each commit's files. Joins what changes together, and then the closest until `most` are left. */
export function joinAreas(areas: Area[], commits: string[][], most: number): Area[] {
  const half = areas.reduce((sum, { files }) => sum + files, 0) / 2;
  let groups = areas.map((area) => ({ ...area, commits: commitsTouching(area, commits) }));
  for (;;) {
    const pairs = groups.flatMap((a, index) =>
      groups.slice(index + 1).map((b) => {
        const both = a.commits.intersection(b.commits).size;
        const share = both < FEWEST_SHARED_COMMITS ? 0 : both / (a.commits.size + b.commits.size - both);
        // Size counts against a pair, or the busiest area would swallow all the others.
        const files = a.files + b.files;
        return { a, b, inseparable: share >= JOINED_SHARE && files <= half, closeness: (share + 0.25) / files };
      }),
    );
    const [best] = pairs.sort((x, y) => Number(y.inseparable) - Number(x.inseparable) || y.closeness - x.closeness);
    if (!best || !(best.inseparable || groups.length > most)) break;
    const { a, b } = best;
    const group = { ...(a.files >= b.files ? joined(a, b) : joined(b, a)), commits: a.commits.union(b.commits) };
    groups = [...groups.filter((other) => other !== a && other !== b), group];
  }
  return groups.map(({ folders, files }) => ({ folders, files })).sort((a, b) => b.files - a.files);
}

/** The indexes of the commits that touch an area. */
export function commitsTouching({ folders }: Area, commits: string[][]): Set<number> {
  return new Set(
    commits.keys().filter((index) => commits[index]?.some((file) => folders.some((folder) => isBelow(file, folder)))),
  );
}

export function isBelow(path: string, folder: string): boolean {
  return path.startsWith(folder) && path[folder.length] === "/";
}

/** Packages, and the top folders. One that holds packages, or most of the code, is cut one level further. */
function sourceAreas(files: string[]): Area[] {
  const packages = [...new Set(files.filter((file) => MANIFEST.test(file)).map(posix.dirname))];
  const outermost = packages.filter((folder) => !packages.some((other) => isBelow(folder, other)));
  const code = files.filter((file) => prefix(file, 1) !== "docs");
  const cut = new Set(outermost.map((folder) => prefix(folder, 1)));
  for (const [top, inside] of Map.groupBy(code, (file) => prefix(file, 1))) {
    const children = new Set(inside.map((file) => prefix(posix.dirname(file), 2)).filter((folder) => folder !== top));
    if (inside.length > code.length * 0.6 && children.size > 1) cut.add(top);
  }
  const areas = countBy(files, (file) =>
    cut.has(prefix(file, 1))
      ? (outermost.find((folder) => isBelow(file, folder)) ?? prefix(posix.dirname(file), 2))
      : prefix(file, 1),
  );
  // A folder that has been cut cannot also be an area: its loose files stay with the coordinator.
  return areas.filter(({ folders: [folder = ""] }) => !areas.some((other) => isBelow(other.folders[0] ?? "", folder)));
}

function countBy(files: string[], folderOf: (file: string) => string | undefined): Area[] {
  return [...Map.groupBy(files, folderOf)].flatMap(([folder, inside]) =>
    folder ? { folders: [folder], files: inside.length } : [],
  );
}

function joined(first: Area, second: Area): Area {
  return { folders: [...first.folders, ...second.folders], files: first.files + second.files };
}

function prefix(path: string, parts: number): string {
  return path.split("/", parts).join("/");
}
