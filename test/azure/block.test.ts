import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { hasBlock, renderBlock, withBlock, withoutBlock } from "../../src/azure/ssh/block.ts";
import { resolved, shellToolBlock } from "../support/azure/ssh-config.ts";
import { Lab } from "../support/lab.ts";
import { confineSsh } from "../support/sshd.ts";

const PLACE = { subscription: "1", resource_group: "ml", workspace: "research" };

function add(text: string | null, name: string, port = 50_000) {
  const endpoint = { address: "127.0.0.1", port, user: "azureuser", private: false };
  return withBlock(text, name, renderBlock(name, PLACE, endpoint, "/keys/id"));
}

const LINES = [
  ...["", "  ", "# a comment", "#Host ci", "Host web", "host=db web", "HOST *", "Host * !db", "Host *.corp", "Host c*"],
  ...["Match all", "Match host db", "Match originalhost web,a.corp", "Match final", "Match user me"],
  ...["User me", "\tuser=you", "  Port 2200", "ForwardAgent yes", "HostName %h.lan", 'IdentityFile "/keys/a b"'],
  ...["ServerAliveInterval 5", "IdentitiesOnly no", "ProxyJump jump", "SendEnv LC_* # locale"],
];

function configs(extra: string[] = []) {
  return fc
    .tuple(
      fc.array(fc.constantFrom(...LINES, ...extra), { maxLength: 10 }),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
    )
    .map(([lines, ending, closed]) => lines.join(ending) + (closed ? ending : ""));
}

test("ssh -G gives every other host what it gave before, and the instance its own address", async () => {
  await using lab = new Lab();
  confineSsh(lab);
  const include = `Include ${lab.write("included", "Compression yes\nHost inner\n  Port 7\n")}`;
  const others = ["web", "db", "a.corp", "inner", "ci2"];
  const property = fc.asyncProperty(configs([include, include]), async (text) => {
    const before = await resolved(lab, lab.write("before", text), others);
    const [own, ...after] = await resolved(lab, lab.write("after", add(text, "ci")), ["ci", ...others]);
    expect(after).toEqual(before);
    expect(own).toContain("user azureuser\nhostname 127.0.0.1\nport 50000\n");
  });
  await fc.assert(property, { numRuns: 30, examples: [[`ForwardAgent yes\n${include}\nHost web\n  User me`]] });
});

test("removing a block leaves other hosts alone after someone has put lines above it", async () => {
  await using lab = new Lab();
  confineSsh(lab);
  const property = fc.asyncProperty(configs(), configs(), async (above, below) => {
    const text = `${above}\n${add(below, "ci")}`;
    const before = await resolved(lab, lab.write("before", text), ["web", "db"]);
    expect(await resolved(lab, lab.write("after", withoutBlock(text, "ci") ?? ""), ["web", "db"])).toEqual(before);
  });
  await fc.assert(property, { numRuns: 25, examples: [["Host web", "User me\n"]] });
});

test("blocks added and refreshed, then removed in any order, restore the text or the lack of a file", async () => {
  const texts = fc.option(fc.oneof(configs(), fc.string({ unit: "binary" }), fc.constant(shellToolBlock("old"))));
  const orders = fc.shuffledSubarray(["ci", "ci-2", "CI"], { minLength: 3 });
  const property = fc.property(texts, orders, orders, (original, adding, removing) => {
    let text = original;
    for (const name of adding) text = add(text, name);
    for (const name of adding) expect(add(text, name)).toBe(text!);
    for (const name of adding) text = add(text, name, 22);
    for (const name of removing) text = withoutBlock(text!, name);
    expect(text).toBe(original);
  });
  await fc.assert(property);
});

test("a block takes the file's line ending", () => {
  expect(add("Host web\r\n", "ci")).not.toMatch(/[^\r]\n/);
});

test("the shell tool's blocks are recognised, however saved, and copies collapse", () => {
  const old = shellToolBlock("ci");
  for (const block of [old, old.replaceAll("\n", " \r\n")]) {
    expect(withoutBlock(`${block}\nUser me`, "ci")).toBe("User me");
  }
  expect(add(`${old}\nHost web\n${old}\nHost db\n`, "ci")).toBe(add("Host web\nHost db\n", "ci"));
});

test.each([
  ["no closer", "# >>> azml-ssh-host ci\nHost web\n", "Line 1"],
  ["no opener", "Host web\n# <<< azml-ssh-host ci\n", "Line 2"],
  ["two openers", `# >>> azml-ssh-host ci\nHost web\n${shellToolBlock("ci")}`, "Line 1"],
  ["another block inside", `# >>> azml-ssh-host ci\n${shellToolBlock("db")}# <<< azml-ssh-host ci\n`, "Line 1"],
])("markers with %s are refused, for that instance only", (_, text, line) => {
  expect(() => hasBlock(text, "ci")).toThrow(line);
  expect(hasBlock(text, "ci-2")).toBe(false);
});
