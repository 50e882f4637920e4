// What is particular to each package manager. Paths are relative to the folder of its lock file.

export type Manager = {
  name: "npm" | "pnpm" | "yarn" | "bun" | "uv" | "cargo" | "go";
  /** The first that a folder has decides. */
  locks: string[];
  /** Installs what the lock file says, and leaves it as it is. */
  install: string;
  /** The files and globs, besides the lock file, that the result depends on. */
  inputs: string[];
  /** The ignored paths that it fills; null when its packages go to a cache of its own. */
  outputs: RegExp | null;
  /** The program that compiled packages are tied to. */
  runtime?: string;
};

const NODE = {
  inputs: [
    "**/package.json",
    "**/*.prisma",
    "patches/**",
    ".yarn/patches/**",
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".pnpmfile.cjs",
    "pnpm-workspace.yaml",
    "bunfig.toml",
    ".nvmrc",
    ".node-version",
    ".tool-versions",
  ],
  outputs: /(^|\/)node_modules(\/|$)|^\.pnp\.[^/]+$|^\.yarn\/|^\.husky\/_\//,
  runtime: "node",
};

/** Of several lock files for one language, the first here wins. */
export const MANAGERS: Manager[] = [
  { name: "pnpm", locks: ["pnpm-lock.yaml"], install: "pnpm install --frozen-lockfile", ...NODE },
  { name: "bun", locks: ["bun.lock", "bun.lockb"], install: "bun install --frozen-lockfile", ...NODE },
  { name: "yarn", locks: ["yarn.lock"], install: "yarn install --frozen-lockfile", ...NODE },
  { name: "npm", locks: ["npm-shrinkwrap.json", "package-lock.json"], install: "npm ci", ...NODE },
  // Many libraries commit no lock file.
  { name: "npm", locks: ["package.json"], install: "npm install --no-package-lock", ...NODE },
  {
    name: "uv",
    locks: ["uv.lock"],
    install: "uv sync --locked",
    inputs: ["**/pyproject.toml", "uv.toml", ".python-version"],
    outputs: /^\.venv(\/|$)/,
  },
  { name: "cargo", locks: ["Cargo.lock"], install: "cargo fetch --locked", inputs: [], outputs: null },
  { name: "go", locks: ["go.sum", "go.mod"], install: "go mod download", inputs: ["go.mod"], outputs: null },
];

export function managerOf(lock: string): Manager | undefined {
  return MANAGERS.find(({ locks }) => locks.includes(lock.slice(lock.lastIndexOf("/") + 1)));
}
