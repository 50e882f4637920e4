import { locate } from "../../git/repo.ts";
import { enableRepo } from "../../jobs/repos.ts";
import { stateDir, withTilde } from "../../platform/paths.ts";
import { requireWritableState, store, storePath } from "../../platform/store/store.ts";
import { userSettingsPath } from "../../settings/settings.ts";
import { resolveRepo } from "../../tasks/repos.ts";
import { command } from "../kit/command.ts";
import { jsonFlag, repoFlag } from "../kit/flags.ts";
import { answer, log } from "../kit/output.ts";
import { renderFields } from "../kit/table.ts";

export default command({
  description: "Let this repo take background jobs, which ordinary tasks do not need",
  details:
    "To set a repo up for tasks, use `wt prepare`. This is safe to repeat, and optional: registering an agent does the same. It writes nothing into the repo.",
  examples: ["wt init"],
  args: { repo: repoFlag, json: jsonFlag },
  run(args) {
    requireWritableState();
    store();
    const repo = (args.repo === undefined ? locate(process.cwd())?.repo : resolveRepo(args.repo))?.root ?? null;
    if (repo !== null) enableRepo(repo);
    const places = { home: stateDir(), database: storePath(), settings: userSettingsPath(), repo };
    answer(args.json, places, () =>
      renderFields(Object.entries(places).map(([label, path]) => [label, path && withTilde(path)])),
    );
    if (!args.json)
      log.info(
        "For jobs, register an agent: wt agent start lead --runtime claude\nFor ordinary tasks, run: wt prepare",
      );
    return 0;
  },
});
