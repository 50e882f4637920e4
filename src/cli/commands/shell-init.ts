import bash from "../../../shell/integration/wt.bash" with { type: "text" };
import fish from "../../../shell/integration/wt.fish" with { type: "text" };
import zsh from "../../../shell/integration/wt.zsh" with { type: "text" };
import { command } from "../kit/command.ts";
import { print } from "../kit/output.ts";

const SCRIPTS = { bash, zsh, fish };

export default command({
  description: "Print the shell code for `wt cd` and completion",
  details:
    'In ~/.bashrc: eval "$(wt shell-init bash)"\nIn ~/.zshrc:  eval "$(wt shell-init zsh)"\nIn ~/.config/fish/config.fish: wt shell-init fish | source',
  examples: ["wt shell-init zsh"],
  args: { shell: { type: "positional", required: true, options: ["bash", "zsh", "fish"], description: "Your shell" } },
  async run({ shell }) {
    print(SCRIPTS[shell].trimEnd());
  },
});
