import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { newArguments } from "../../src/cli/commands/new.ts";
import { parseArguments } from "../../src/cli/kit/arguments.ts";
import { formatArguments } from "../../src/cli/on-host/arguments.ts";
import { relayOutput } from "../../src/remote/call.ts";
import { GREETING, requestLine } from "../../src/remote/protocol.ts";
import { readRequest } from "../../src/remote/receive.ts";

const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("--", "-h", "--json", "-", "", "a=b\n"));

test("any request travels in characters that no shell reads, and arrives whole", async () => {
  await fc.assert(
    fc.property(fc.array(text), fc.option(text), (argv, repo) => {
      const line = requestLine("vm", { argv, repo });
      expect(line).toMatch(/^~[\w./ -]+$/);
      expect(readRequest(line.split(" ").at(-1)!)).toEqual({ argv, repo });
    }),
  );
});

test("arguments that are written out for a host parse back to the same values", async () => {
  const unset = parseArguments(newArguments, [], "wt new") as object;
  const values = fc.record({
    name: text,
    prompt: text,
    verify: fc.array(text),
    pr: fc.integer({ min: 1 }),
    json: fc.boolean(),
  });
  await fc.assert(
    fc.property(values, (given) => {
      const parsed: unknown = parseArguments(newArguments, formatArguments(newArguments, given), "wt new");
      expect(parsed).toEqual({ ...unset, ...given });
    }),
  );
});

test("a login's chatter is dropped and the output kept, wherever the stream is cut", async () => {
  await fc.assert(
    fc.asyncProperty(fc.string(), text, fc.integer({ min: 1, max: 12 }), async (chatter, output, size) => {
      const bytes = Buffer.from(chatter + GREETING + output + GREETING);
      async function* cut(all: Buffer) {
        for (let at = 0; at < all.length; at += size) yield all.subarray(at, at + size);
      }
      const [out, remarks]: Uint8Array[][] = [[], []];
      const sinks = { onOutput: (part) => out!.push(part), onRemarks: (part) => remarks!.push(part) };
      await relayOutput(cut(bytes), cut(Buffer.from("A remark")), sinks);
      expect([`${Buffer.concat(out!)}`, `${Buffer.concat(remarks!)}`]).toEqual([output + GREETING, "A remark"]);
    }),
  );
});
