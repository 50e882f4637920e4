// The templates that agents can use: those built in, and snapshots of others. A job never reads a template's source.
import { failed } from "../../platform/errors.ts";
import { store } from "../../platform/store/store.ts";
import { didYouMean } from "../../platform/suggest.ts";
import planner from "./builtin/planner.md" with { type: "text" };
import strictReviewer from "./builtin/strict-reviewer.md" with { type: "text" };
import { parseTemplate, type Template } from "./template.ts";

export type TemplateSource =
  | { kind: "builtin"; role: string }
  | { kind: "file"; path: string }
  | { kind: "git"; url: string; ref: string; path: string };

/** `content` is null until a template from a git repository is first updated. */
export type Snapshot = { id: string; source: TemplateSource; content: string | null; updated_at: string | null };

const BUILTIN: Snapshot[] = [
  { id: "planner", source: { kind: "builtin", role: "planner" }, content: planner, updated_at: null },
  { id: "strict-reviewer", source: { kind: "builtin", role: "reviewer" }, content: strictReviewer, updated_at: null },
];

/** Gitmoot's name for its strict reviewer, so that commands written for it work. */
const ALIASES = new Map([["thermo-nuclear-code-quality-review", "strict-reviewer"]]);

export function listSnapshots(): Snapshot[] {
  const rows = store().query<Omit<Snapshot, "source"> & { source: string }, []>("SELECT * FROM templates ORDER BY id");
  return [...BUILTIN, ...rows.all().map((row) => ({ ...row, source: JSON.parse(row.source) }))];
}

export function findSnapshot(id: string): Snapshot | undefined {
  const wanted = ALIASES.get(id.toLowerCase()) ?? id.toLowerCase();
  return listSnapshots().find((snapshot) => snapshot.id === wanted);
}

export function requireSnapshot(id: string): Snapshot {
  const snapshot = findSnapshot(id);
  if (snapshot) return snapshot;
  const ids = listSnapshots().map((other) => other.id);
  throw failed("no-template", `There is no template "${id}".`, didYouMean(id, ids, "See: wt agent template list"));
}

export function requireTemplate(id: string): Template {
  const snapshot = requireSnapshot(id);
  if (snapshot.content !== null) return parseTemplate(snapshot.content, `The template ${snapshot.id}`);
  const next = `Fetch it with: wt agent template update ${snapshot.id}`;
  throw failed("template-not-fetched", `The template ${snapshot.id} has not been fetched yet.`, next);
}

/** `hash` and `description` are null until it has been fetched. */
type TemplateSummary = Omit<Snapshot, "content"> & { hash: string | null; description: string | null };

export function summarizeTemplate({ content, ...snapshot }: Snapshot): TemplateSummary {
  if (content === null) return { ...snapshot, hash: null, description: null };
  const { description } = parseTemplate(content, `The template ${snapshot.id}`);
  return { ...snapshot, hash: `sha256:${Bun.SHA256.hash(content, "hex")}`, description };
}

export function saveSnapshot({ id, source, content }: Omit<Snapshot, "updated_at">): Snapshot {
  store().run("INSERT OR REPLACE INTO templates (id, source, content, updated_at) VALUES (?, ?, ?, ?)", [
    id,
    JSON.stringify(source),
    content,
    new Date().toISOString(),
  ]);
  return requireSnapshot(id);
}
