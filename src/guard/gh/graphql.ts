import type { DocumentNode, FieldNode, SelectionSetNode } from "graphql/language/ast";
import { parse } from "graphql/language/parser";
import { valueFromASTUntyped } from "graphql/utilities/valueFromASTUntyped";
import * as v from "valibot";
import { messageOf } from "../../platform/errors.ts";
import { isKnown, UNKNOWN } from "../../shell-syntax/command.ts";
import type { Finding } from "../rules.ts";
import { EFFECTS, otherWrite, reviewEffect, unknownTarget } from "./effects.ts";

/** One write, and the id of the node that it acts on. */
export type NodeWrite = { effect: Finding; node?: string };
type Fields = Record<string, unknown>;

/** Takes the place of unknown text, and parses both as a name and inside a string. */
const UNKNOWN_NAME = "__unknown__";
const MOST_TOKENS = 20_000;
const fieldsSchema = v.fallback(v.record(v.string(), v.unknown()), {});

const MUTATIONS: [name: RegExp, effect: Finding | ((input: Fields) => Finding)][] = [
  [/^(un)?resolveReviewThread$/, EFFECTS.resolveThread],
  [/^add(Comment|PullRequestReview(Comment|Thread|ThreadReply))$/, EFFECTS.comment],
  [/^(add|submit)PullRequestReview$/, (input) => reviewEffect(input.event)],
  [/^createPullRequest$/, EFFECTS.createPullRequest],
  [/^createIssue$/, EFFECTS.createIssue],
  [/^update(Issue|IssueComment|PullRequestReview|PullRequestReviewComment)$/, EFFECTS.editOwn],
  [/^(close|reopen|delete|transfer)Issue$/, EFFECTS.closeIssue],
  [/^(merge(PullRequest|Branch)|enablePullRequestAutoMerge|enqueuePullRequest)$/, EFFECTS.merge],
  [/^(update|close|reopen|convert|mark)PullRequest(Branch|ToDraft|ReadyForReview)?$/, EFFECTS.changePullRequest],
  [/Repository(Ruleset)?$|BranchProtectionRule$/, EFFECTS.repository],
];

/** The input fields that name what a mutation acts on. Where several are given, the first here decides. */
const NODE_FIELDS = [
  ..."threadId pullRequestReviewThreadId pullRequestReviewCommentId pullRequestReviewId".split(" "),
  ..."pullRequestId subjectId issueId repositoryId id".split(" "),
];

/** The writes in a request; none for a query. Every mutation of the document counts, whichever is asked for. */
export function graphqlOperations(body: Fields | null): NodeWrite[] {
  const query = body ? body.query : UNKNOWN;
  if (typeof query !== "string") return [];
  const document = parseDocument(query);
  if ("rule" in document) return [{ effect: document }];
  // gh sends each field but `query` as a variable; a JSON body has them under `variables`.
  const given = { ...body, ...v.parse(fieldsSchema, body?.variables) };
  return document.definitions.flatMap((definition) => {
    if (definition.kind !== "OperationDefinition" || definition.operation !== "mutation") return [];
    const defaults = (definition.variableDefinitions ?? []).flatMap(({ variable, defaultValue }) =>
      defaultValue ? [[variable.name.value, valueFromASTUntyped(defaultValue)]] : [],
    );
    const variables: Fields = { ...Object.fromEntries(defaults), ...given };
    return rootFields(definition.selectionSet, document, new Set()).map((field) => operationOf(field, variables));
  });
}

function parseDocument(query: string): DocumentNode | Finding {
  try {
    return parse(query.replaceAll(UNKNOWN, UNKNOWN_NAME), { noLocation: true, maxTokens: MOST_TOKENS });
  } catch (error) {
    if (!isKnown(query)) return unknownTarget("GraphQL document", "-f query='query($n: Int!) { … }' -F n=12");
    const does = `sends GraphQL that does not parse (${messageOf(error).replace(/\.$/, "")})`;
    return { rule: "unknown_target", does, instead: "Correct the document, and put it in single quotes." };
  }
}

function rootFields({ selections }: SelectionSetNode, document: DocumentNode, spread: Set<string>): FieldNode[] {
  return selections.flatMap((selection) => {
    if (selection.kind === "Field") return selection.name.value === "__typename" ? [] : [selection];
    if (selection.kind === "InlineFragment") return rootFields(selection.selectionSet, document, spread);
    const name = selection.name.value;
    if (spread.has(name)) return [];
    spread.add(name);
    return document.definitions.flatMap((definition) =>
      definition.kind === "FragmentDefinition" && definition.name.value === name
        ? rootFields(definition.selectionSet, document, spread)
        : [],
    );
  });
}

function operationOf({ name, arguments: args }: FieldNode, variables: Fields): NodeWrite {
  const argument = args?.find((candidate) => candidate.name.value === "input");
  const input = v.parse(fieldsSchema, argument && valueFromASTUntyped(argument.value, variables));
  const effect = MUTATIONS.find(([pattern]) => pattern.test(name.value))?.[1] ?? otherWrite(`mutation ${name.value}`);
  const node = NODE_FIELDS.map((field) => input[field]).find((value) => typeof value === "string");
  return {
    effect: typeof effect === "function" ? effect(input) : effect,
    node: node?.replaceAll(UNKNOWN_NAME, UNKNOWN),
  };
}
