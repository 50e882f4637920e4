import { usage } from "../../platform/errors.ts";
import { asksForJson, parseArguments } from "./arguments.ts";
import { type Command, resolveCommand } from "./command.ts";
import { log, oweDocument, print } from "./output.ts";

/** Routes, parses and runs. Returns the exit code. */
export async function dispatch(root: Command, program: string, argv: string[]): Promise<number> {
  oweDocument(asksForJson(argv));
  const wantsHelp = argv[0] === "help" && argv[1] !== "-h";
  const { found, name, rest } = await resolveCommand(root, program, argv[0] === "help" ? argv.slice(1) : argv);
  const isAsked = rest.includes("-h") || rest.includes("--help");
  if (!found.run && rest.length > 1 && !isAsked) {
    throw usage("unknown-flag", `${name} has no flag ${rest[0]}.`, `Put flags after the command. See: ${name} -h`);
  }
  const args = parseArguments(found.args ?? {}, wantsHelp || (isAsked && !found.run) ? ["-h"] : rest, name, log.warn);
  if (args !== "help" && found.run) {
    oweDocument(Boolean(args.json));
    return (await found.run(args, root)) ?? 0;
  }
  print(await (await import("./help.ts")).renderHelp(found, name, rest.includes("--all")));
  return 0;
}
