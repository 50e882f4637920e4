import { command } from "../kit/command.ts";
import { print } from "../kit/output.ts";
import { complete } from "../setup/complete.ts";

export default command({
  description: "Print completions, for the code of `wt shell-init`",
  details: 'The last word is the one being typed. Prints "word, tab, description" lines, or ":files".',
  examples: ["wt complete -- rm fix"],
  hidden: true,
  args: { words: { type: "positional", multiple: true, description: "The command line, less `wt`" } },
  async run({ words }, root) {
    const found = await complete(root, words.slice(0, -1), words.at(-1) ?? "");
    if (found === "files") print(":files");
    else for (const { word, description } of found) print(description ? `${word}\t${description}` : word);
  },
});
