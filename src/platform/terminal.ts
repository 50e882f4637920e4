import { fstatSync } from "./lazy-fs.ts";

/** node:tty takes 2 ms to load, which a pipe or a file need not pay. */
export function isTerminal(descriptor: 0 | 1 | 2): boolean {
  return (
    fstatSync(descriptor).isCharacterDevice() && (require("node:tty") as typeof import("node:tty")).isatty(descriptor)
  );
}

/**
 * What a terminal shows. With a cursor, which counts from zero, `text` has its styles as escape sequences.
 * `isScrolling`: keys would not reach the program. `isWatched`: a person may be looking at it.
 */
export type Screen = {
  text: string;
  cursor: { x: number; y: number } | null;
  isScrolling: boolean;
  isWatched: boolean;
};
