import { expect, test } from "bun:test";
import { posix } from "node:path";
import * as fc from "fast-check";
import { withoutCredentials } from "../../src/remote/move/bases.ts";
import { isInsidePath } from "../../src/remote/move/calls.ts";
import { encodeFrame, frameReader } from "../../src/remote/move/frames.ts";
import { rulesFrom } from "../../src/remote/move/rules.ts";
import { loosening } from "../../src/tasks/rules.ts";

const seed = 21;

test("frames survive being cut anywhere", async () => {
  const frame = fc.record({
    header: fc.oneof(fc.constant(null), fc.string({ unit: "grapheme" })),
    bytes: fc.uint8Array(),
  });
  await fc.assert(
    fc.property(fc.array(frame), fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }), (frames, sizes) => {
      const [stream, read, found] = [Buffer.concat(frames.map(encodeFrame)), frameReader(), [] as unknown[]];
      for (let at = 0, turn = 0; at < stream.length; turn++) {
        const start = at;
        at += sizes[turn % sizes.length]!;
        for (const { header, bytes } of read(stream.subarray(start, at))) found.push([header, [...bytes]]);
      }
      expect(found).toEqual(frames.map(({ header, bytes }) => [header, [...bytes]]));
    }),
    { seed },
  );
  expect(() => frameReader()(Buffer.from("Welcome to Ubuntu\n"))).toThrow("no part of a move");
});

test("a path that is let in stays inside the task, and out of git's folder", async () => {
  const part = fc.constantFrom("a", "b c", "..", ".", "", ".git", ".GIT", ".g\u200cit", ".gitignore", "...");
  await fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const path = parts.join("/");
      const isPlain = posix.resolve("/task", path) === `/task/${path}` && !parts.some((one) => /^\.g.?it$/i.test(one));
      expect(isInsidePath(path)).toBe(isPlain);
    }),
    { seed, numRuns: 500 },
  );
});

test("a host's rules apply at once only if they add no command and loosen nothing", async () => {
  const paths = fc.subarray(["src", "src/ui", "docs"]);
  const terms = fc.record({
    base: fc.constantFrom("main", "release"),
    scope: fc.option(fc.record({ allow: paths, forbid: paths })),
    verify: fc.subarray(["make", "npm test"]),
    autopilot: fc.constantFrom(null, "off", "fix", "land"),
  });
  await fc.assert(
    fc.property(terms, fc.option(terms), (sent, earlier) => {
      const { scope, verify, unaccepted } = rulesFrom("vm", sent, earlier);
      expect(verify.filter((command) => !earlier?.verify.includes(command))).toEqual([]);
      if (earlier) expect(loosening(earlier, { base: earlier.base, scope, verify })).toBeNull();
      if (sent.autopilot === "land" && (earlier?.autopilot !== "land" || earlier.base !== sent.base))
        expect(unaccepted).not.toBeNull();
      expect(unaccepted ?? { scope, verify }).toMatchObject({ scope: sent.scope, verify: sent.verify });
      expect(rulesFrom("vm", sent, sent).unaccepted).toBeNull();
    }),
    { seed, numRuns: 500 },
  );
});

test.each([
  ["https://dev:token@github.com/acme/shop.git", "https://github.com/acme/shop.git"],
  ["https://token@github.com/acme/shop?private_token=x", "https://github.com/acme/shop"],
  ["ssh://git:secret@forge:2222/shop.git", "ssh://git@forge:2222/shop.git"],
  ["git@github.com:acme/shop.git", "git@github.com:acme/shop.git"],
  ["dev:secret@forge:shop.git", null],
  ["ext::ssh -i key forge", null],
  ["file:///srv/shop.git", null],
  ["../shop.git", null],
])("a clone's remote %s travels as %p", (address, sent) => {
  expect(withoutCredentials(address)).toBe(sent);
});
