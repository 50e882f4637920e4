// The file format of messages and memory proposals: a title, headers, a blank line, then the body.
import { usage } from "../../platform/errors.ts";
import { checkSize, LIMITS } from "../../platform/limits.ts";

export type Letter = { title: string; headers: Record<string, string>; body: string };

const HEADER_LINES = 20;
const LONGEST_TOPIC = 300;
/** A file name holds 255 bytes, and two task names and a time may come before the topic. */
const SLUG_BYTES = 72;

export function formatLetter({ title, headers, body }: Letter): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\n`);
  return `# ${title}\n\n${lines.join("")}\n${body}${body === "" || body.endsWith("\n") ? "" : "\n"}`;
}

/** Header names come back in lower case. The first blank line after them ends them, so a body cannot forge one. */
export function parseLetter(text: string): Letter {
  const letter: Letter = { title: "", headers: {}, body: "" };
  let offset = 0;
  let inHeaders = false;
  for (const line of text.split(/(?<=\n|\r(?!\n))/, HEADER_LINES)) {
    const [, name, value = ""] = /^(From|To|Target|Date|Status):(.*)$/is.exec(line) ?? [];
    const isBlank = line.trim() === "";
    if (name) letter.headers[name.toLowerCase()] ??= value.trim();
    else if (!inHeaders && !letter.title && line.startsWith("# ")) letter.title = line.slice(2).trim();
    else if (!isBlank && !(inHeaders && /^[\w-]+: /.test(line))) break;
    offset += line.length;
    if (isBlank && inHeaders) break;
    inHeaders ||= name !== undefined;
  }
  return { ...letter, body: text.slice(offset).replace(/(\r\n?|\n)$/, "") };
}

/** A topic as one line, so that it cannot spill into the headers. */
export function checkedTopic(typed: string): string {
  const topic = typed.replace(/[\s\p{Cc}]+/gu, " ").trim();
  if (topic === "") throw usage("bad-topic", "The topic is empty.", "Say in a few words what it is about.");
  if (topic.length <= LONGEST_TOPIC) return topic;
  throw usage("bad-topic", `The topic is over ${LONGEST_TOPIC} characters.`, "Move the details to the body.");
}

export function checkBodySize(body: string): void {
  checkSize(Buffer.byteLength(body), LIMITS.text, "The body");
}

/** Part of a file name, keeping letters of any script; "" when there are none. */
export function slug(text: string): string {
  const whole = text
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "-")
    .replace(/^-+/, "");
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(SLUG_BYTES));
  return whole.slice(0, read).replace(/-+$/, "");
}

/** `YYYY-MM-DD HH:MM:SS +ZZZZ`, in local time. */
export function headerDate(time: Date): string {
  const offset = -time.getTimezoneOffset();
  const local = new Date(time.getTime() + offset * 60_000).toISOString();
  const zone = String(Math.floor(Math.abs(offset) / 60) * 100 + (Math.abs(offset) % 60)).padStart(4, "0");
  return `${local.slice(0, 10)} ${local.slice(11, 19)} ${offset < 0 ? "-" : "+"}${zone}`;
}

/** `YYYYMMDD-HHMMSS`, in local time. */
export function fileStamp(time: Date): string {
  return headerDate(time).slice(0, 19).replace(/[-:]/g, "").replace(" ", "-");
}
