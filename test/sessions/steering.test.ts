import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { isPromptOf } from "../../src/model/messages.ts";
import { questionIn } from "../../src/model/turns.ts";
import { sumTokens } from "../../src/runtimes/runtime.ts";
import { BUILT_IN, readScreen } from "../../src/runtimes/runtimes.ts";
import { deliveryStep } from "../../src/sessions/steering/next-step.ts";
import { isOnScreen } from "../../src/sessions/steering/requests.ts";
import { followFile, tell } from "../../src/sessions/steering/transcript.ts";
import { asPrompt } from "../../src/sessions/steering/typing.ts";
import { Lab } from "../support/lab.ts";

const RULE = "────────";

test.each([
  ["Done.", null],
  ["Which rate?\n\n1. 19%\n2. 7%", "Which rate?"],
  ["I changed:\n- a\n- b", null],
  ["**NEEDS A PERSON**: the rate", "NEEDS A PERSON**: the rate"],
  ["Why? Because.\n", null],
  ["Should I?\nI did.", null],
  ["Done.\n\n**Which rate?**\n", "**Which rate?**"],
  ["どちらですか？", "どちらですか？"],
  ["Stuck.\r\nNEEDS A PERSON: the key\r\nBye.", "NEEDS A PERSON: the key"],
  ["I was told to say NEEDS A PERSON: if stuck.", null],
])("the question in %j", (answer, question) => expect(questionIn(answer)).toBe(question));

test("any text becomes a prompt with no key and no command in it, and is known again when respaced", async () => {
  const unit = fc.constantFrom(..."a é/!#\n\r\t\x03\x7f\x9b", "\x1b[201~", "\ud800", "exit");
  await fc.assert(
    fc.property(fc.string({ unit }), (raw) => {
      const text = asPrompt(raw);
      expect(text).not.toMatch(/[^\P{Cc}\n\t]|^[\s/!#]|^exit$/u);
      expect(text.isWellFormed()).toBe(true);
      expect(isPromptOf({ route: "keys", text }, `\n${text.replaceAll("\t", "    ").normalize("NFD")} `)).toBe(true);
      expect(isPromptOf({ route: "queue", text }, `${text} and more`)).toBe(false);
    }),
    { seed: 16 },
  );
});

test("no step types over a draft, a dialog or a turn, or repeats what was submitted", async () => {
  const hold = fc.constant({ why: "held", needsPerson: false });
  const prompt = fc
    .record({ draft: fc.constantFrom("", "ours", "theirs", "ours too", "s"), busy: fc.boolean() })
    .map((box) => ({ prompt: { ...box, empty: box.draft === "" }, dialog: null }));
  const covered = fc.constantFrom(null, { question: "May I?", text: "" }).map((dialog) => ({ prompt: null, dialog }));
  const facts = fc.record({
    message: fc.oneof(
      fc.constant({ state: "queued", attempt: null }),
      fc.record({
        state: fc.constantFrom("queued", "delivered"),
        attempt: fc.record({ route: fc.constantFrom("keys", "queue"), text: fc.constant("ours") }),
      }),
    ),
    occupied: fc.option(hold, { freq: 2 }),
    view: fc.oneof(
      hold,
      fc.tuple(fc.oneof(prompt, covered), fc.boolean()).map(([view, isWatched]) => ({ ...view, isWatched })),
    ),
    hasQueue: fc.boolean(),
    quietMs: fc.nat(60_000),
  });
  const taken = new Set();
  await fc.assert(
    fc.property(facts, (given: any) => {
      const { message, occupied, view, hasQueue } = given;
      const step = deliveryStep(given).do;
      taken.add(step);
      if (occupied || view.dialog) expect(step).toBe("hold");
      if (step === "type") expect(view.prompt).toMatchObject({ empty: true, busy: false });
      if (step === "enter") expect(view.prompt).toMatchObject({ draft: "ours", busy: false });
      if (step === "enter" && message.state === "delivered") expect(given.quietMs).toBeGreaterThan(2000);
      if (step === "type" && hasQueue) expect(view.isWatched).toBe(false);
      if (message.attempt) expect(["type", "queue"]).not.toContain(step);
      if (message.state === "delivered") expect(step).not.toBe("retry");
    }),
    { seed: 16, numRuns: 3000 },
  );
  expect(taken.size).toBe(6);
});

test.each([
  [
    "Claude's permission",
    ["❯ 1. my list", RULE, " touch x", " Do you want to proceed?", " ❯ 1. Yes", "   2. Yes, and always", "   3. No"],
    { question: "Do you want to proceed?", yes: "1", no: "3" },
  ],
  [
    "Codex's, with the cursor on its footer",
    [
      ...["✔ You approved touch old", "  Would you like to run this?", "  Reason: May I?", "  $ touch x", ""],
      ...["› 1. Yes, proceed (y)", "  2. No, and tell Codex (esc)", "", "  Press enter to confirm or esc to cancel"],
    ],
    { question: "Would you like to run this?", text: expect.not.stringContaining("old"), yes: "1", no: "2" },
  ],
  [
    "one whose every yes grants more",
    [RULE, " Ready to code?", " ❯ 1. Yes, and auto-accept edits", "   2. No, keep planning", " "],
    { yes: undefined, no: "2" },
  ],
  ["a shell", ["$ ls", "1. Yes", "$"], null],
])("the dialog of %s", (_name, lines, expected) => {
  const screen = { text: lines.join("\n"), cursor: { x: 0, y: lines.length - 1 } };
  expect(readScreen(screen)).toMatchObject({ prompt: null, dialog: expected });
});

test.each([
  [["› Ask Codex to do anything", RULE, "? for shortcuts"], true],
  [["❯ ", RULE], true],
  [["❯ half a thought", RULE, "manual mode on"], false],
  [["❯ ", "  below an empty line", RULE], false],
])("with no styles, the box %j is empty: %p", (lines, empty) => {
  expect(readScreen({ text: [RULE, ...lines].join("\n"), cursor: null }).prompt).toMatchObject({ empty });
});

test("a transcript gives the same turns however it is written, and counts a response once", async () => {
  await using lab = new Lab();
  const user = (promptId, content, more = {}) => ({ type: "user", promptId, message: { content }, ...more });
  const usage = { input_tokens: 1, cache_creation_input_tokens: 2, cache_read_input_tokens: 4, output_tokens: 8 };
  const said = (id, text, stop_reason) => ({
    type: "assistant",
    message: { id, model: "m", content: [{ text }], stop_reason, usage },
  });
  const rows = [
    user("0", "<command-name>/model</command-name>"),
    user("1", "Prüfe 🌲"),
    said("a", "First", null),
    said("a", "second", "end_turn"),
    // Typed while that answer was being written, so no end comes between.
    user("2", "Next"),
    said("b", "Too early", "end_turn"),
    user("2", "Stop hook feedback", { isMeta: true }),
    { type: "attachment", attachment: { type: "queued_command", prompt: "Joined" } },
    user("1", "Prüfe 🌲", { isCompactSummary: true }),
    said("c", "Done", "end_turn"),
    { type: "system", subtype: "turn_duration" },
  ];
  const bytes = Buffer.from(
    `{broken\n${rows.map((row) => `${JSON.stringify({ ...row, timestamp: "t" })}\n`).join("")}`,
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(bytes.length), { maxLength: 8 }), async (cuts) => {
      const added = followFile(lab.file("transcript"), BUILT_IN.get("claude").transcript!.readLine);
      const told = { turns: [], cost: null };
      for (const size of [...cuts.toSorted((a, b) => a - b), bytes.length]) {
        lab.write("transcript", bytes.subarray(0, size));
        for (const entry of (await added())!) tell(told, entry);
      }
      expect(told.turns).toMatchObject([
        { prompts: [{ text: "Prüfe 🌲" }], end: { outcome: "finished", answer: "First\nsecond" } },
        { prompts: [{ text: "Next" }, { text: "Joined" }], end: { outcome: "finished", answer: "Done" } },
      ]);
      expect(sumTokens(told.turns.flatMap(({ tokens }) => [...tokens.values()]))).toEqual({
        input_tokens: 21,
        cached_input_tokens: 12,
        output_tokens: 24,
      });
    }),
    { seed: 16, numRuns: 50 },
  );
});

test("a dialog that hides its command is taken only for a session's one request", () => {
  const hidden = "(value cannot be shown in full — approval withheld; one-time options only)";
  const text = [RULE, " Bash command", ` ${hidden}`, " Do you want to proceed?", " ❯ 1. Yes", "   2. No"].join("\n");
  const { dialog } = readScreen({ text, cursor: null, isScrolling: false, isWatched: false });
  const [one, two] = ["one", "two"].map((id) => ({ id, text: `Bash: ${id}`, sign: id.repeat(2000) }));
  expect([[one], [one, two]].map((requests) => isOnScreen(one, { requests }, dialog))).toEqual([true, false]);
});
