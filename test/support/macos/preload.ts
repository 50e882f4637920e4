const { spawnSync } = Bun;
const { MAC_PS = "/bin/ps" } = process.env;

Bun.spawnSync = (([program, ...args]: string[], options: object) =>
  spawnSync([program === "/bin/ps" ? MAC_PS : program!, ...args], options)) as typeof spawnSync;
