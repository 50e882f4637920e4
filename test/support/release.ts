// Releases for the installer's tests, and a picture of a HOME to compare before and after.
import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { TOOLS } from "../../src/setup/layout.ts";
import { CHECKOUT, DIST, type Lab, type Place } from "./lab.ts";

export const INSTALL_SH = join(CHECKOUT, "shell/install.sh");

/** Makes a lab a machine without Coppice, Node or Bun: its PATH has ~/.local/bin and the usual small tools. */
export function withoutToolchain(lab: Lab) {
  const tools = "sh env cat cp rm cut tr grep tail dirname mktemp uname tar xz curl sha256sum shasum chmod sleep";
  for (const tool of tools.split(" ")) if (Bun.which(tool)) lab.link(tool, Bun.which(tool)!);
  lab.env.PATH = `${lab.home.file(".local/bin")}:${lab.bin.path}`;
}

/** Every path below a folder, with its mode and a hash of its bytes, or its link's target. */
export function picture(place: Place, { times = false } = {}) {
  const seen: Record<string, string> = {};
  const visit = (folder: string) => {
    for (const entry of readdirSync(place.file(folder))) {
      const name = join(folder, entry);
      const stats = lstatSync(place.file(name));
      if (stats.isDirectory()) visit(name);
      const content = stats.isSymbolicLink()
        ? readlinkSync(place.file(name))
        : stats.isFile()
          ? Bun.hash(readFileSync(place.file(name)))
          : "";
      seen[name] = `${stats.mode.toString(8)} ${content} ${times && !stats.isDirectory() ? stats.mtimeMs : ""}`;
    }
  };
  visit(".");
  return seen;
}

/** An unpacked release of the binaries in dist/, which a test may then change. */
export function unpackedRelease(place: Place) {
  const root = place.at("coppice");
  mkdirSync(root.file("bin"), { recursive: true });
  cpSync(join(CHECKOUT, "home"), root.file("home"), { recursive: true });
  for (const tool of TOOLS) cpSync(join(DIST, tool), root.file("bin", tool));
  return root;
}
