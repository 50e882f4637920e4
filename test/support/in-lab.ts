// Runs the product's own functions with a lab's environment, for an adapter's capability that is tested by itself.
import { CHECKOUT, type Place } from "./lab.ts";

/** `work` is sent as source text, so it sees only its arguments: the exports of `module`, under src/, and `values`. */
export async function inLab(
  place: Place,
  module: string,
  work: (exports: any, ...values: any[]) => unknown,
  ...values: unknown[]
) {
  const loaded = `await import(${JSON.stringify(`${CHECKOUT}/src/${module}`)})`;
  const script = `console.log(JSON.stringify((await (${work})(${loaded}, ...${JSON.stringify(values)})) ?? null))`;
  return JSON.parse(await place.ok([process.execPath, "-e", script]));
}
