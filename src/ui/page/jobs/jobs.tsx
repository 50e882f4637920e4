// Jobs as trees: under each are the jobs that it delegated, and the one that takes their outcome back.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { JobView, RepoKey } from "../../protocol.ts";
import { linkTo } from "../data/route.ts";
import { useCall, useLast } from "../data/use-call.ts";
import { Ago } from "../parts/ago.tsx";
import { More } from "../parts/capped.tsx";
import { CommandToCopy } from "../parts/command.tsx";
import { Empty, Loaded } from "../parts/notices.tsx";
import { State } from "../parts/status.tsx";
import { JobDetail } from "./job-detail.tsx";

type Props = { target: RepoKey & { task?: string; id?: string }; open?: string };

const PAGE = 50;

export function Jobs({ target, open }: Props): VNode {
  const [most, setMost] = useState(PAGE);
  return (
    <Loaded answer={useLast(useCall("jobs", { repo: target.repo, id: target.id, most }))}>
      {({ jobs, daemon, hasMore }) => (
        <>
          {!daemon && jobs.some(({ state }) => state === "queued" || state === "cut-off") && (
            <p class="card">
              Jobs wait for the daemon, which is not running. <CommandToCopy argv={["wt", "daemon", "start"]} />
            </p>
          )}
          {jobs.length === 0 && (
            <Empty title="No jobs">
              <p>
                A job is one headless turn of an agent. Start one with <code>wt agent run</code>.
              </p>
            </Empty>
          )}
          <Branch {...{ target, open, parent: null, tree: Map.groupBy(jobs, ({ parent }) => parent) }} />
          {hasMore && <More show={() => setMost(most * 4)} />}
        </>
      )}
    </Loaded>
  );
}

type BranchProps = Props & { parent: string | null; tree: Map<string | null, JobView[]> };

function Branch({ target, open, parent, tree }: BranchProps): VNode | null {
  const jobs = tree.get(parent);
  if (!jobs) return null;
  return (
    <ul class="jobs">
      {jobs.map((job) => {
        const { id, state, agent, action, kind, title, task, attempt, at } = job;
        const isOpen = id === open;
        const facts = [
          `${agent}: ${kind === "request" || kind === "delegation" ? action : kind.replace("_", " ")}`,
          task !== target.task && task && `in ${task}`,
          attempt > 1 && `attempt ${attempt}`,
          parent === null && id,
        ];
        return (
          <li key={id} data-job={id}>
            <a
              class="job"
              href={linkTo({ ...target, tab: "jobs", job: isOpen ? undefined : id })}
              aria-expanded={isOpen}
            >
              <State state={job.paused ? "waiting" : state} />
              <span class="grow">
                <span>{title}</span>
                <small>{facts.filter(Boolean).join(" · ")}</small>
              </span>
              <Ago time={at} />
            </a>
            {isOpen && <JobDetail job={job} />}
            <Branch {...{ target, open, parent: id, tree }} />
          </li>
        );
      })}
    </ul>
  );
}
