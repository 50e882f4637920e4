// A project that the real npm installs with no network: its one package is a tarball outside the repository.
import { type Lab, type Place, requireProgram } from "./lab.ts";

/** Returns the files of a project that depends on this version of the package `greeting`. */
export async function npmProject(lab: Lab, version = "1.0.0", scripts: Record<string, string> = {}) {
  for (const program of ["node", "npm"]) if (!lab.bin.exists(program)) lab.link(program, requireProgram(program));
  lab.home.write(".npmrc", "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n");
  const source = lab.at(`greeting-${version}`);
  const bin = { greet: "greet.js" };
  source.write("package/package.json", JSON.stringify({ name: "greeting", version, bin }));
  source.write("package/index.js", `module.exports = "hello ${version}";\n`);
  source.write("package/greet.js", '#!/usr/bin/env node\nconsole.log(require("./index.js"));\n', 0o755);
  await source.ok(["tar", "czf", "greeting.tgz", "package"]);
  const resolved = `file:${source.file("greeting.tgz")}`;
  const project = { name: "shop", dependencies: { greeting: resolved } };
  const packages = { "": project, "node_modules/greeting": { version, resolved, bin } };
  return {
    ".gitignore": "node_modules/\n.env\n",
    "package.json": JSON.stringify({ ...project, scripts }),
    "package-lock.json": JSON.stringify({ name: "shop", lockfileVersion: 3, requires: true, packages }),
  };
}

export const greeting = (place: Place) => place.ok(["node_modules/.bin/greet"]);
