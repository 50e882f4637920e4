import { acceptsSsh, listComputes } from "./arm/instances.ts";
import type { Search, Survey, Workspace } from "./arm/workspaces.ts";
import { type ReportedEndpoint, reportedEndpoint } from "./endpoint.ts";

export type ListedInstance = { name: string; state: string } & Workspace & ReportedEndpoint;

/** The compute instances that have SSH access. */
export async function listInstances(search: Search): Promise<Survey<ListedInstance>> {
  const survey = await listComputes(search);
  const found = survey.found.filter(acceptsSsh).map((instance) => ({
    name: instance.name,
    ...instance.place,
    state: instance.state,
    ...reportedEndpoint(instance),
  }));
  return { ...survey, found };
}
