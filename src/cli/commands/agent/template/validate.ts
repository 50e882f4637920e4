import { templateProblems } from "../../../../jobs/templates/template.ts";
import { EXIT } from "../../../../platform/errors.ts";
import { readText } from "../../../../platform/files.ts";
import { printable } from "../../../../platform/text.ts";
import { command } from "../../../kit/command.ts";
import { jsonFlag } from "../../../kit/flags.ts";
import { answer } from "../../../kit/output.ts";

export default command({
  description: "Check a template file's front matter, title and headings",
  examples: ["wt agent template validate .wt/templates/release-planner.md"],
  args: { file: { type: "positional", required: true, complete: "file", description: "The file" }, json: jsonFlag },
  run({ file, json }) {
    const problems = templateProblems(readText(file));
    const valid = problems.length === 0;
    const lines = valid ? [`${file} is valid.`] : problems.map((problem) => `${file}: ${problem}`);
    answer(json, { file, valid, problems }, () => printable(lines.join("\n")));
    return valid ? 0 : EXIT.failed;
  },
});
