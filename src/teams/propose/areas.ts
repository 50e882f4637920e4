// Cuts a repository into areas, and joins those that its history says belong together. No I/O.
import { posix } from "node:path";

export type Area = { folders: string[]; files: number };

const MANIFEST = /(^|\/)(package\.json|Cargo\.toml|go\.mod|pyproject\.toml|pom\.xml|build\.gradle(\.kts)?)$/;
const NOT_SOURCE = /(^|\/)(\.[^/]+|node_modules|vendor|third_party|dist|fixtures|testdata)\//;
const TEST_FOLDER = /^(tests?|spec|__tests__)$/;
/** Two areas are one when this share of the commits that touch either touch both. */
const JOINED_SHARE = 0.5;
export const FEWEST_SHARED_COMMITS = 3;

/** Packages first, then the top folders; a folder that holds most of the rest is cut one level further. */
export function findAreas(tracked: string[]): Area[] {
  const files = tracked.filter((file) => file.includes("/") && !NOT_SOURCE.test(file));
  const packages = [
    ...new Set(files.filter((file) => MANIFEST.test(file) && !TEST_FOLDER.test(prefix(file, 1))).map(posix.dirname)),
  ];
  const outermost = packages.filter((folder) => !packages.some((other) => isBelow(folder, other)));
  const packageOf = (file: string): string | undefined => outermost.find((folder) => isBelow(file, folder));
  const source = files.filter((file) => !TEST_FOLDER.test(prefix(file, 1)) && prefix(file, 1) !== "docs");
  const cut = new Set(outermost.map((folder) => prefix(folder, 1)));
  for (const [top, inside] of Map.groupBy(source, (file) => prefix(file, 1))) {
    const children = new Set(inside.flatMap((file) => (file.split("/").length > 2 ? prefix(file, 2) : [])));
    if (inside.length > source.length * 0.6 && children.size > 1) cut.add(top);
  }
  const names = new Set(source.flatMap((file) => [file.split("/")[0], file.split("/")[1]]));
  const folderOf = (file: string): string | null => {
    const [top = "", second, third] = file.split("/");
    const mirrorsSource = TEST_FOLDER.test(top) && third !== undefined && names.has(second);
    if (!cut.has(top) && !mirrorsSource) return top;
    return packageOf(file) ?? (third === undefined ? null : prefix(file, 2));
  };
  const sizes = [...Map.groupBy(files, folderOf)].flatMap(([folder, inside]) =>
    folder ? { folders: [folder], files: inside.length } : [],
  );
  // A folder that has been cut cannot also be an area: its loose files stay with the coordinator.
  const areas = sizes.filter(
    ({ folders: [folder = ""] }) => !sizes.some((other) => isBelow(other.folders[0] ?? "", folder)),
  );
  return withTheirTests(areas);
}

/** `commits` lists each commit's files. Joins what changes together, and then the closest until `most` are left. */
export function joinAreas(areas: Area[], commits: string[][], most: number): Area[] {
  let groups = areas.map((area) => ({ ...area, commits: commitsOf(area, commits) }));
  for (;;) {
    const pairs = groups.flatMap((a, index) =>
      groups.slice(index + 1).map((b) => {
        const both = a.commits.intersection(b.commits).size;
        const share = both < FEWEST_SHARED_COMMITS ? 0 : both / (a.commits.size + b.commits.size - both);
        return { a, b, share, files: a.files + b.files };
      }),
    );
    const [best] = pairs.sort((x, y) => y.share - x.share || x.files - y.files);
    const coupled = best && best.share >= JOINED_SHARE && groups.length > 2;
    if (!best || !(coupled || groups.length > most))
      return groups.map(({ folders, files }) => ({ folders, files })).sort((a, b) => b.files - a.files);
    const [large, small] = best.a.files >= best.b.files ? [best.a, best.b] : [best.b, best.a];
    const joined = {
      folders: [...large.folders, ...small.folders],
      files: best.files,
      commits: large.commits.union(small.commits),
    };
    groups = [...groups.filter((group) => group !== large && group !== small), joined];
  }
}

/** The indexes of the commits that touch an area. */
export function commitsOf({ folders }: Area, commits: string[][]): Set<number> {
  return new Set(
    commits.keys().filter((index) => commits[index]?.some((file) => folders.some((folder) => isBelow(file, folder)))),
  );
}

export function isBelow(path: string, folder: string): boolean {
  return path.startsWith(folder) && path[folder.length] === "/";
}

/** `test/cart` goes with `src/cart`. */
function withTheirTests(areas: Area[]): Area[] {
  const isTests = ({ folders: [folder = ""] }: Area): boolean => TEST_FOLDER.test(posix.dirname(folder));
  const nameOf = ({ folders: [folder = ""] }: Area): string => posix.basename(folder);
  const result = areas.filter((area) => !isTests(area));
  for (const tests of areas.filter(isTests)) {
    const subject = result.find((area) => nameOf(area) === nameOf(tests));
    if (subject)
      Object.assign(subject, { folders: [...subject.folders, ...tests.folders], files: subject.files + tests.files });
    else result.push(tests);
  }
  return result;
}

function prefix(path: string, parts: number): string {
  return path.split("/", parts).join("/");
}
