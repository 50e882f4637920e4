// Which changes can collide, judged by their paths alone. It spares most pairs of tasks a trial merge.
import { foldersOf } from "../../platform/paths.ts";

export type Footprint = {
  files: Set<string>;
  /** Every folder above a changed file. */
  folders: Set<string>;
  /** Folders that the change empties. Git may take that for a rename, and object to a file added there. */
  vanished: Set<string>;
};

export function footprintOf(files: string[], hasVanished: (folder: string) => boolean = () => false): Footprint {
  const folders = foldersOf(files);
  return { files: new Set(files), folders, vanished: new Set([...folders].filter(hasVanished)) };
}

/** The paths that both change, or that one makes a file and the other a folder. */
export function overlap(a: Footprint, b: Footprint): string[] {
  const clashes = [a.files.intersection(b.files), a.files.intersection(b.folders), a.folders.intersection(b.files)];
  return [...new Set(clashes.flatMap((paths) => [...paths]))].sort();
}

/** False only when a merge of the two is sure to be clean. */
export function canCollide(a: Footprint, b: Footprint): boolean {
  return overlap(a, b).length > 0 || !a.vanished.isDisjointFrom(b.folders) || !b.vanished.isDisjointFrom(a.folders);
}
