import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { marked } from "marked";
import { parseRemoteUrl } from "../../src/github/remote.ts";
import { complaintIn, nextPage, parseReply, rateLimitMs } from "../../src/github/reply.ts";
import { plain } from "../../src/github/text.ts";
import { cut } from "../../src/platform/text.ts";

test.each([
  ["https://github.com/acme/shop.git", false],
  ["https://me:to@ken@github.com/acme/shop/", false],
  ["git@github.com:acme/shop.git", true],
  ["github.com:/acme/shop", true],
  ["ssh://git@github.com:443/acme/shop.git", true],
])("%s names acme/shop", (url, ssh) => {
  expect(parseRemoteUrl(url)).toEqual({ host: "github.com", owner: "acme", name: "shop", ssh });
});

test.each(["", "/srv/acme/shop.git", "../shop", "file:///acme/shop", "https://h/a/b/c", "h:acme/..", "-oX:a/b"])(
  "%j names no repository",
  (url) => expect(parseRemoteUrl(url)).toBeNull(),
);

const reply = (status, headers = {}, body = {}) => {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return parseReply(`HTTP/2.0 ${status} Text\n${lines.join("")}\r\n${JSON.stringify(body, null, 1)}`)!;
};

test("any JSON body survives, and one that is cut short is not taken for whole", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => {
      const { headers, body } = reply(200, { Etag: 'W/"a:b"' }, { text });
      expect([headers.get("etag"), body]).toEqual(['W/"a:b"', { text }]);
    }),
  );
  expect(parseReply('HTTP/1.1 200 OK\n\r\n[{"id":')).toMatchObject({ status: 200, body: undefined });
  expect(parseReply("HTTP/1.1 200 OK\nEtag: x")).toBeNull();
});

test("the next page and the complaint are GitHub's own", () => {
  const Link = '<https://h/x?page=1>; rel="prev", <https://h/x?a=b,c&page=3>; rel="next", <https://h/z>; rel="last"';
  expect(nextPage(reply(200, { Link }))).toBe("https://h/x?a=b,c&page=3");
  const body = { message: "Validation Failed", errors: [{ code: "invalid" }, { message: "Body is too long" }] };
  expect(complaintIn(reply(422, {}, body))).toBe("Validation Failed: Body is too long (HTTP 422)");
});

const spent = { "X-Ratelimit-Remaining": 0, "X-Ratelimit-Reset": 1000 };
const secondary = { message: "You have exceeded a secondary rate limit." };

test.each([
  ["retry-after comes first", reply(403, { ...spent, "Retry-After": 7 }), 0, 7000],
  ["then the reset", reply(403, spent), 0, 900_000],
  ["by GitHub's clock", reply(429, { ...spent, Date: new Date(990_000).toUTCString() }), 0, 10_000],
  ["a secondary limit takes a minute", reply(403, {}, secondary), 0, 60_000],
  ["and grows", reply(403, {}, secondary), 2, 240_000],
  ["any other 403 is a refusal", reply(403, {}, { message: "Resource not accessible" }), 0, null],
  ["the last allowed request succeeded", reply(200, spent), 0, null],
])("rate limits: %s", (_, answer, strikes, wait) => {
  expect(rateLimitMs(answer, strikes, 100_000)).toBe(wait);
});

test("published text stays text in a Markdown list, and names nobody", async () => {
  const parts = [
    "@bob",
    "#12",
    "<img src=x>",
    "[a](b)",
    "```",
    "\n",
    "\n\n",
    "# ",
    "- ",
    "1. ",
    "**",
    "&lt;",
    "\\",
    "a",
  ];
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...parts)), (chosen) => {
      const text = `${chosen.join("")}.`;
      const inner = /^<ul>\n<li>(.*)<\/li>\n<\/ul>\n$/s.exec(marked.parse(`- ${plain(text)}`) as string)![1]!;
      expect(inner).not.toMatch(/[@#]\w/);
      expect(inner.replaceAll("\u200B", "").replaceAll("<br>", "\n")).toBe(Bun.escapeHTML(text.trim()));
    }),
  );
});

test("tokens are hidden, and a cut splits no character", () => {
  expect(plain(`use ghp_${"a".repeat(36)} now`)).toBe("use \\[redacted\\] now");
  expect(cut("ab😀cd", 4)).toBe("ab…");
});
