// Comments on lines of a diff, which go to the agent as one message. Pure.

/** `line` is its number in the file as it is, or as it was if `isDeleted`. `code` is what stood there. */
export type DiffPlace = { path: string; line: number; isDeleted: boolean; code: string };
export type DraftComment = DiffPlace & { text: string };

export function keyOfPlace({ path, line, isDeleted, code }: DiffPlace): string {
  return JSON.stringify([path, line, isDeleted, code]);
}

export function describePlace({ path, line, isDeleted }: DiffPlace): string {
  return `${path}:${line}${isDeleted ? " (a line that was removed)" : ""}`;
}

export function asMessage(comments: DraftComment[]): string {
  const inOrder = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  const parts = inOrder.map((one) => `${describePlace(one)}\n> ${one.code.slice(0, 500)}\n${one.text.trim()}`);
  return ["Comments on your changes. Deal with each, and commit.", ...parts].join("\n\n");
}
