import { expect, test } from "bun:test";
import { currentSurface, missingFrom, readSurface } from "./surface.ts";

test("no released command, flag, JSON field or MCP tool has gone, and new ones are recorded", async () => {
  const [current, released] = [await currentSurface(), await readSurface()];
  expect({ gone: missingFrom(current, released) }).toEqual({ gone: [] });
  const unseen = Object.keys(current).filter((heading) => heading.endsWith(": json") && current[heading].length === 0);
  expect({ "add to tour.ts": unseen }).toEqual({ "add to tour.ts": [] });
  expect({ "record with: bun run freeze": missingFrom(released, current) }).toEqual({
    "record with: bun run freeze": [],
  });
}, 300_000);
