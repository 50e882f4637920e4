import { usage } from "../../platform/errors.ts";
import { VERSION } from "../../platform/version.ts";
import { command } from "../kit/command.ts";
import { dispatch } from "../kit/dispatch.ts";
import { main } from "../kit/main.ts";
import { print } from "../kit/output.ts";

const PROGRAM = "azml-ssh-host";

export const azmlSshHost = command({
  description: "Make an Azure ML compute instance an ssh host",
  examples: ["azml-ssh-host list", "azml-ssh-host add ci-demo", "azml-ssh-host -F ~/.ssh/work rm ci-demo"],
  subCommands: { add: () => import("./add.ts"), list: () => import("./list.ts"), rm: () => import("./rm.ts") },
});

export async function runAzmlSshHost(argv: string[]): Promise<void> {
  await main(async () => {
    if (argv[0] !== "--version") return dispatch(azmlSshHost, PROGRAM, commandFirst(argv));
    print(`${PROGRAM} ${VERSION}`);
    return 0;
  });
}

/** `-F <file>` may precede the command, as it precedes the host for ssh. */
function commandFirst(argv: string[]): string[] {
  const [first = "", ...others] = argv;
  if (!first.startsWith("-F")) return argv;
  const [file, name, ...rest] = first === "-F" ? others : [first.slice(2), ...others];
  if (name === undefined) throw usage("missing-argument", "-F needs a file and then a command.", `See: ${PROGRAM} -h`);
  return name === "add" || name === "rm" ? [name, `--config=${file}`, ...rest] : [name, ...rest];
}
