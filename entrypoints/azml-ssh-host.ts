import { runAzmlSshHost } from "../src/cli/azml-ssh-host/index.ts";

await runAzmlSshHost(process.argv.slice(2));
