// Every call of a move, and all that may travel in one. Whatever crosses a connection is checked against these, in
// both directions: a name that becomes a path, a ref or an argument has a pattern here.

import * as v from "valibot";
import { ACTIONS, DECISIONS } from "../../jobs/queue/job.ts";
import { AUTOPILOTS } from "../../model/tasks.ts";
import { HOST_ALIAS } from "../../platform/ssh-alias.ts";
import { agentNameOr } from "../../runtimes/runtimes.ts";
import { isBlankCheck } from "../../settings/settings.ts";

/** Raise it when a call changes in a way that the other side cannot read. */
export const MOVE_PROTOCOL = 1;

const matching = (pattern: RegExp) => v.pipe(v.string(), v.regex(pattern));
const Text = v.string();
const Texts = v.array(Text);
const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const Time = matching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
const Id = matching(/^[0-9a-f]{16}$/);
export const ObjectId = matching(/^[0-9a-f]{40}([0-9a-f]{24})?$/);
export const Sha256 = matching(/^[0-9a-f]{64}$/);
const SessionId = matching(/^([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[a-z]+_[A-Za-z0-9]{20,40})$/);
const Word = matching(/^[^-\p{Cc}][^\p{Cc}]*$/u);
const FileName = matching(/^[^-./\p{Cc}][^/\p{Cc}]*$/u);
export const InsidePath = v.pipe(Text, v.check(isInsidePath, "must be a path inside the task"));
/** A host's alias; null for the person's own machine. */
const Peer = v.nullable(matching(HOST_ALIAS));
/** The number of one of the files that follow the manifest. */
const Item = Count;

/** Relative, and never into a git folder, by whatever spelling a file system may take for `.git`. */
export function isInsidePath(path: string): boolean {
  const isPlain = (part: string): boolean => !/^(\.{0,2}|\.git[. ]*|git~1)$/i.test(part.replace(/\p{Cf}/gu, ""));
  return !path.includes("\0") && path.split("/").every(isPlain);
}

/** `isActive`: it has a row or a running agent, and is to have them again. */
const Moving = v.object({ id: Id, name: FileName, isActive: v.boolean() });

const Offer = v.object({
  /** Those that an earlier move has given up already, which may not have finished. */
  left: v.array(v.object({ ...Moving.entries, token: Id, peer: Peer, root: Text })),
  repos: v.array(
    v.object({
      name: FileName,
      root: Text,
      /** The latest commits that the tasks build on. */
      recent: v.array(ObjectId),
      usesLfs: v.boolean(),
      bytes: Count,
    }),
  ),
  /** A parent comes before its children. `repo` is a place in `repos`. */
  tasks: v.array(
    v.object({
      ...Moving.entries,
      repo: Count,
      branch: Word,
      /** The agent that must be able to run there. */
      agent: v.nullable(agentNameOr()),
      session: v.nullable(SessionId),
      /** Those whom its autopilot will ask there. */
      reviewers: v.array(Word),
      isBusy: v.boolean(),
    }),
  ),
  /** The command was typed in the row of one of them, and will end with it. */
  holdsCaller: v.boolean(),
});

const Tokens = v.nullable(v.number());
const Usage = { input_tokens: Tokens, cached_input_tokens: Tokens, output_tokens: Tokens, cost_usd: Tokens };

const PackedHistory = v.object({
  messages: v.array(
    v.object({
      key: v.nullable(Text),
      state: v.picklist(["queued", "taken", "unconfirmed"]),
      turn: v.nullable(Count),
      created_at: Time,
      text: Text,
    }),
  ),
  jobs: v.array(
    v.object({
      id: Text,
      agent: Word,
      action: v.picklist(ACTIONS),
      state: v.picklist(["succeeded", "blocked", "failed", "cancelled"]),
      title: Text,
      prompt: Text,
      runtime: v.nullable(v.string()),
      expected_head: v.nullable(ObjectId),
      head: v.nullable(ObjectId),
      commit: v.nullable(ObjectId),
      ...Usage,
      created_at: Time,
      started_at: v.nullable(Time),
      finished_at: Time,
      result: v.nullable(
        v.object({
          decision: v.picklist(DECISIONS),
          summary: Text,
          findings: v.array(v.unknown()),
          changes_made: Texts,
          tests_run: Texts,
          needs: Texts,
        }),
      ),
      error: v.nullable(v.object({ code: Text, message: Text, next: Text })),
    }),
  ),
});

/** An export of its checkpoints. `state` is the one that it is in, and `commits` are those that they rest on. */
const Work = v.object({
  head: ObjectId,
  state: Sha256,
  commits: v.array(ObjectId),
  manifest: Item,
  contents: v.array(v.object({ name: Sha256, item: Item })),
});

const Rules = v.object({
  scope: v.nullable(v.object({ allow: Texts, forbid: Texts })),
  verify: v.array(
    v.pipe(
      Text,
      v.check((command) => !isBlankCheck(command), "must be a command"),
    ),
  ),
});

const PackedTask = v.object({
  id: Id,
  details: v.object({
    ownsBranch: v.boolean(),
    base: Word,
    fork: v.nullable(ObjectId),
    agent: v.nullable(agentNameOr("none")),
    model: v.nullable(Word),
    baseline: v.record(Text, Text),
    createdAt: v.nullable(Time),
    autopilot: v.nullable(v.picklist(AUTOPILOTS)),
    autopilotAt: v.nullable(Time),
    reviewers: v.array(Word),
    issue: v.nullable(Count),
  }),
  brief: Text,
  rules: Rules,
  /** A person on the sending side stands behind the rules. */
  isAccepted: v.boolean(),
  group: v.nullable(v.object({ id: Id, kind: v.picklist(["set", "attempts"]), name: Word, position: Count })),
  work: Work,
  history: PackedHistory,
  /** `item` is all of the file but its first `from` bytes, which the other side has. */
  conversation: v.nullable(
    v.object({ session: SessionId, since: Time, file: FileName, sha256: Sha256, from: Count, item: Item }),
  ),
  /** Whether its uncommitted files are a person's, and not those of that turn. Their times do not travel. */
  uncommitted: v.nullable(v.object({ turn: Count, isPersons: v.boolean() })),
  wasCutOff: v.boolean(),
  wasStopped: v.boolean(),
  /** The item of a link holds its target. */
  ignored: v.array(v.object({ path: InsidePath, mode: Count, isLink: v.boolean(), item: Item })),
  leftBehind: Texts,
});

/** A pack of git's objects, LFS content, and where the sender's bases are. */
const Objects = v.object({
  pack: Item,
  lfs: v.array(v.object({ oid: Sha256, item: Item })),
  bases: v.array(v.object({ name: Word, commit: ObjectId })),
});

const Manifest = v.object({ sizes: v.array(Count), repos: v.array(Objects), tasks: v.array(PackedTask) });

/** What the receiver has already. A repository's `root` is null where it has no clone. */
const Holdings = v.object({
  repos: v.array(v.object({ root: v.nullable(Text), commits: v.array(ObjectId) })),
  conversations: v.array(v.object({ session: SessionId, size: Count, sha256: Sha256 })),
});

const Clone = v.object({
  name: FileName,
  format: v.picklist(["sha1", "sha256"]),
  origin: v.nullable(Word),
  bytes: Count,
  identity: v.array(v.tuple([v.picklist(["user.name", "user.email"]), Text])),
});

const Nothing = v.object({});
const Remarks = v.object({ remarks: Texts });

export const CALLS = {
  hello: { given: Nothing, gives: v.looseObject({ protocol: v.number(), version: Text, machine: Text }) },

  offer: { given: v.object({ repo: v.nullable(Text), names: Texts, withIgnored: v.boolean() }), gives: Offer },
  pack: { given: v.object({ holdings: Holdings, now: v.boolean() }), gives: Manifest },
  read: { given: v.object({ item: Item, offset: Count, length: Count }), gives: Nothing },
  release: { given: v.object({ token: Id, to: Peer }), gives: Nothing },
  clear: { given: v.object({ ids: v.array(Id) }), gives: Remarks },

  check: {
    given: v.object({ offer: Offer, from: Peer, into: v.nullable(Text), opensRow: v.boolean() }),
    gives: Holdings,
  },
  want: { given: Manifest, gives: v.object({ items: v.array(Item) }) },
  write: { given: v.object({ item: Item }), gives: Nothing },
  build: { given: v.object({ token: Id, trusted: v.array(v.array(Text)) }), gives: Nothing },
  discard: { given: Nothing, gives: Nothing },
  open: {
    given: v.object({ tasks: v.array(v.object({ ...Moving.entries, token: Id })), opensRow: v.boolean() }),
    gives: v.object({
      ...Remarks.entries,
      tasks: v.array(
        v.object({
          id: Id,
          name: FileName,
          repo: Text,
          path: Text,
          agent_started: v.boolean(),
          row: v.nullable(v.object({ kind: v.picklist(["tmux", "cmux"]), id: Text })),
        }),
      ),
    }),
  },

  bases: {
    given: v.object({ repo: Text, recent: v.array(ObjectId) }),
    gives: v.object({ names: Texts, commits: v.array(ObjectId) }),
  },
  learn: { given: Nothing, gives: Nothing },
  clone: { given: Clone, gives: v.object({ root: Text }) },
} as const;

export type MoveCall = keyof typeof CALLS;
export type Given<Name extends MoveCall> = v.InferOutput<(typeof CALLS)[Name]["given"]>;
export type Gives<Name extends MoveCall> = v.InferOutput<(typeof CALLS)[Name]["gives"]>;

/** One machine's part in a move. `host` is null for this one. Calls are answered in order. */
export type MoveSide = AsyncDisposable & {
  host: string | null;
  call<Name extends MoveCall>(
    name: Name,
    given: Given<Name>,
    bytes?: Uint8Array,
  ): Promise<Gives<Name> & { bytes?: Uint8Array }>;
};

export type Offer = v.InferOutput<typeof Offer>;
export type Offered = Offer["tasks"][number];
export type Holdings = v.InferOutput<typeof Holdings>;
export type Manifest = v.InferOutput<typeof Manifest>;
export type PackedTask = v.InferOutput<typeof PackedTask>;
export type PackedObjects = v.InferOutput<typeof Objects>;
export type PackedWork = v.InferOutput<typeof Work>;
export type PackedHistory = v.InferOutput<typeof PackedHistory>;
export type CloneRequest = v.InferOutput<typeof Clone>;
