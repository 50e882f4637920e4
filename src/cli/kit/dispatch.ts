import { usage } from "../../platform/errors.ts";
import { parseArguments } from "./arguments.ts";
import { type Command, resolveCommand } from "./command.ts";
import { print } from "./output.ts";

/** Routes, parses and runs. Returns the exit code. */
export async function dispatch(root: Command, program: string, argv: string[]): Promise<number> {
  const wantsHelp = argv[0] === "help" && argv[1] !== "-h";
  const { found, name, rest } = await resolveCommand(root, program, argv[0] === "help" ? argv.slice(1) : argv);
  if (!found.run && rest.length > 1 && !rest.includes("-h") && !rest.includes("--help")) {
    throw usage("unknown-flag", `${name} has no flag ${rest[0]}.`, `Put flags after the command. See: ${name} -h`);
  }
  const args = parseArguments(found.args ?? {}, wantsHelp ? ["-h"] : rest, name);
  if (args !== "help" && found.run) return (await found.run(args, root)) ?? 0;
  print(await (await import("./help.ts")).renderHelp(found, name));
  return 0;
}
