// A lab's home and repository as one archive. Both hold absolute paths, so those are rewritten on the way in and out.
import { Database } from "bun:sqlite";
import { lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Lab } from "../support/lab.ts";
import { laterWork, readBack, workday } from "./workday.ts";

const PLACEHOLDER = "/frozen-lab";
const PARTS = ["home", "shop", "site", "answers.json"];

export async function freezeStored(lab: Lab, archive: string) {
  const repo = await workday(lab);
  lab.write("answers.json", JSON.stringify(await readBack(repo, await laterWork(repo))));
  for (const name of ["shop", "site"]) rmSync(lab.file(name, ".git/hooks"), { recursive: true });
  relocate(lab, lab.path, PLACEHOLDER);
  // pax keeps fractions of a second, which order the messages of one second.
  await lab.ok(["tar", "-czf", archive, "--numeric-owner", "--format=pax", ...PARTS]);
}

/** Returns what the release that stored it answered. */
export async function thawStored(lab: Lab, archive: string) {
  await lab.ok(["tar", "-xzof", archive]);
  relocate(lab, PLACEHOLDER, lab.path);
  return JSON.parse(lab.read("answers.json"));
}

function relocate(lab: Lab, from: string, to: string) {
  relocateRows(lab.home.file(".local/state/coppice/coppice.db"), from, to);
  for (const path of new Bun.Glob("**").scanSync({
    cwd: lab.path,
    dot: true,
    absolute: true,
  })) {
    if (!lstatSync(path).isFile()) continue;
    const text = readFileSync(path, "latin1");
    if (text.includes(from) && !text.includes("\0")) writeFileSync(path, text.replaceAll(from, to), "latin1");
  }
}

function relocateRows(path: string, from: string, to: string) {
  const database = new Database(path);
  const columns = database.query(
    "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type = 'TEXT'",
  );
  for (const [table, column] of columns.values())
    database.run(`UPDATE "${table}" SET "${column}" = replace("${column}", ?1, ?2) WHERE instr("${column}", ?1)`, [
      from,
      to,
    ]);
  database.run("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();
  for (const side of ["wal", "shm"]) rmSync(`${path}-${side}`, { force: true });
}
