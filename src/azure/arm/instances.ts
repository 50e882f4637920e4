import * as v from "valibot";
import { failed, hasCode } from "../../platform/errors.ts";
import { shellLine } from "../../platform/shell-quote.ts";
import { counted } from "../../platform/text.ts";
import { getResource, listResources } from "./az.ts";
import {
  describeWorkspace,
  type Search,
  type Survey,
  surveyWorkspaces,
  type Workspace,
  workspacePath,
} from "./workspaces.ts";

const text = v.nullish(v.string());

/** Azure leaves out, or nulls, any inner field; other kinds of compute may have none. */
const computeSchema = v.object({
  name: v.string(),
  properties: v.object({
    computeType: v.string(),
    properties: v.nullish(
      v.object({
        state: v.nullish(v.string(), "Unknown"),
        enableNodePublicIp: v.nullish(v.boolean(), true),
        sshSettings: v.nullish(
          v.object({
            sshPublicAccess: text,
            adminUserName: text,
            sshPort: v.nullish(v.number()),
            adminPublicKey: text,
          }),
          {},
        ),
        connectivityEndpoints: v.nullish(v.object({ publicIpAddress: text, privateIpAddress: text }), {}),
      }),
      {},
    ),
  }),
});

type Resource = v.InferOutput<typeof computeSchema>;
export type Compute = Resource["properties"]["properties"] & { name: string; type: string; place: Workspace };

export function listComputes(search: Search): Promise<Survey<Compute>> {
  return surveyWorkspaces(search, async (place) => {
    const resources = await listResources(`${workspacePath(place)}/computes`, computeSchema, describeWorkspace(place));
    return resources.map((resource) => toCompute(resource, place));
  });
}

/** Every compute of that name. Names are unique only within a region. */
export function findComputes(name: string, search: Search): Promise<Survey<Compute>> {
  return surveyWorkspaces(search, async (place) => {
    try {
      const path = `${workspacePath(place)}/computes/${name}`;
      return [toCompute(await getResource(path, computeSchema, describeWorkspace(place)), place)];
    } catch (error) {
      if (hasCode(error, "azure-not-found")) return [];
      throw error;
    }
  });
}

/** The one compute instance with ssh that the name stands for. It never guesses between two. */
export function chooseInstance(name: string, survey: Survey<Compute>): Compute {
  const instances = survey.found.filter(isInstance);
  const [instance] = instances;
  if (!instance) throw noInstance(name, survey);
  if (instances.length > 1) {
    const choices = instances.map(({ place }) => shellLine(["-w", place.workspace, "-g", place.resource_group]));
    const message = `${instances.length} workspaces have an instance named ${name}.`;
    throw failed("ambiguous-instance", message, `Choose one with ${choices.join(" or ")}`);
  }
  if (!acceptsSsh(instance)) {
    const next = "Azure fixes that at creation: create an instance with SSH access enabled.";
    throw failed("ssh-disabled", `${name} has SSH access turned off.`, next);
  }
  return instance;
}

export function acceptsSsh(compute: Compute): boolean {
  return isInstance(compute) && compute.sshSettings.sshPublicAccess === "Enabled";
}

function isInstance({ type }: Compute): boolean {
  return type === "ComputeInstance";
}

function noInstance(name: string, { found: [other], failures, subscription }: Survey<Compute>): Error {
  const [failure] = failures;
  if (failure) {
    const message = `${name} was not found, but ${counted(failures.length, "workspace")} could not be searched.`;
    return failed(failure.details.code, `${message} ${failure.message}`, failure.details.next);
  }
  const list = "See the instances with: azml-ssh-host list";
  if (other) return failed("not-an-instance", `${name} is ${other.type} compute, not a compute instance.`, list);
  const message = `No workspace searched in subscription ${subscription} has an instance named ${name}.`;
  return failed("no-instance", message, `${list}, or look elsewhere with --subscription`);
}

function toCompute({ name, properties }: Resource, place: Workspace): Compute {
  return { name, place, type: properties.computeType, ...properties.properties };
}
