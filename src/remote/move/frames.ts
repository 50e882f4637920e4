// What two sides of a move say to each other: two lengths, a JSON header, and bytes.

import { failed } from "../../platform/errors.ts";

export type Frame = { header: unknown; bytes: Uint8Array };

export const NO_BYTES: Uint8Array = new Uint8Array();

const PREFIX_BYTES = 8;
const LARGEST_FRAME = 256 * 1024 * 1024;

export function encodeFrame({ header, bytes }: Frame): Uint8Array {
  const json = Buffer.from(JSON.stringify(header));
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(json.length, 0);
  prefix.writeUInt32BE(bytes.length, 4);
  return Buffer.concat([prefix, json, bytes]);
}

/** Takes a stream in pieces of any size, and gives the frames that each piece completes. */
export function frameReader(): (piece: Uint8Array) => Frame[] {
  let held: Uint8Array[] = [];
  let [size, needed] = [0, PREFIX_BYTES];
  return (piece) => {
    held.push(piece);
    size += piece.length;
    if (size < needed) return [];
    const frames: Frame[] = [];
    let rest = Buffer.concat(held);
    for (needed = PREFIX_BYTES; rest.length >= PREFIX_BYTES; needed = PREFIX_BYTES) {
      const headerEnd = PREFIX_BYTES + rest.readUInt32BE(0);
      needed = headerEnd + rest.readUInt32BE(4);
      if (needed > LARGEST_FRAME)
        throw failed("invalid", "The other side sent something that is no part of a move.", "Run: wt doctor");
      if (rest.length < needed) break;
      frames.push({
        header: JSON.parse(rest.toString("utf8", PREFIX_BYTES, headerEnd)),
        bytes: rest.subarray(headerEnd, needed),
      });
      rest = rest.subarray(needed);
    }
    [held, size] = [[rest], rest.length];
    return frames;
  };
}
