// Kills and a full disk. Both need Linux: strace kills at an exact system call, and a small tmpfs is the disk.
import { afterAll, describe, expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import * as fc from "fast-check";
import { Lab, requireProgram } from "../../support/lab.ts";
import { INSTALL_SH } from "../../support/release.ts";
import { IS_WHOLE } from "../../support/short-form.ts";
import { apartFromState, liveIn, newMachine, publish, slimRelease } from "./fixtures.ts";

describe.if(process.platform === "linux")("faults", () => {
  const workshop = new Lab();
  const [first, second] = ["1", "2"].map((build) => slimRelease(workshop.at(build), build).file("bin/wt"));
  appendFileSync(second, "\0");
  afterAll(() => workshop[Symbol.asyncDispose]());

  const CALLS = "/^(rename|symlink|unlink)";
  const strace = (lab, ...args) => [requireProgram("strace"), "-o", lab.file("trace"), `--trace=${CALLS}`, ...args];

  /** Runs `command` once to list the calls that change HOME, then again from the start for each kill that is picked. */
  async function killAtPoints(most, prepare, command, recover) {
    const count = IS_WHOLE ? most : most / 2;
    const attempt = async (point?) => {
      await using lab = newMachine();
      liveIn(lab);
      const before = apartFromState(lab);
      await prepare(lab);
      const injection = point ? [`--inject=${point.call}:signal=KILL:when=${point.nth}`] : [];
      expect((await lab.run(strace(lab, ...injection, ...command(lab)))).code).toBe(point ? 137 : 0);
      await recover(lab);
      // A kill between writing a file and renaming it leaves that hidden file.
      const after = Object.entries(apartFromState(lab)).filter(
        ([path]) => !/partial$|^.local\/share($|\/coppice($|\/(home|backup|install.lock)))/.test(path),
      );
      expect({ point, ...Object.fromEntries(after) }).toEqual({ point, ...before });
      return lab.read("trace").match(/^\w+(?=\()/gm);
    };
    const calls = await attempt();
    const points = calls.map((call, at) => ({
      call,
      nth: calls.slice(0, at + 1).filter((one) => one === call).length,
    }));
    expect(points.length).toBeGreaterThan(count);
    const [picked] = await fc.sample(fc.subarray(points, { minLength: count, maxLength: count }), 1);
    for (const point of picked) await attempt(point);
  }

  const firstInstall = [first, "install", "--opinionated-config"];
  const uninstall = (lab) => lab.ok([second, "uninstall"]);

  test("a killed first install is undone by an uninstall", async () => {
    await killAtPoints(
      10,
      () => {},
      () => firstInstall,
      uninstall,
    );
  });

  test("a killed install is finished by another release, and nothing of the user's is forgotten", async () => {
    await killAtPoints(
      6,
      () => {},
      () => firstInstall,
      async (lab) => {
        await lab.ok([second, "install", "--opinionated-config"]);
        expect(lab.home.read(".claude/settings.json")).toContain("wt statusline");
        await uninstall(lab);
      },
    );
  });

  test("a killed update leaves a wt that runs, and either release can take over", async () => {
    await killAtPoints(
      4,
      (lab) => lab.ok(firstInstall),
      () => [second, "install"],
      async (lab) => {
        await lab.json("version");
        await lab.ok([first, "install"]);
        expect(lab.home.read(".local/bin/agent-notify")).toBe("agent-notify 1\n");
        await uninstall(lab);
      },
    );
  });

  test("a killed uninstall is finished by the next", async () => {
    await killAtPoints(
      6,
      (lab) => lab.ok(firstInstall),
      () => [second, "uninstall"],
      uninstall,
    );
  });

  test("a disk that fills while unpacking, or while copying, leaves the old install as it was", async () => {
    await using lab = newMachine();
    lab.env.PATH += ":/usr/bin:/bin";
    await publish(workshop.at("2"), lab.at("release"));
    const script = `set -e; mount -t tmpfs tmpfs "$HOME"; "$1" install >/dev/null 2>&1
      sums() { find "$HOME" -type f -exec cksum {} + | sort; }; before=$(sums)
      fill() { mount --options-mode ignore -o remount,size=$(($(du -sk "$HOME" | cut -f 1) + $1))k "$HOME"; }
      size=$(du -k "$1" | cut -f 1)
      fill $((size / 2)); sh "$3" --from release || echo "download $?"
      fill $((size * 3 / 2)); sh "$3" --from release || echo "unpack $?"
      fill $((size / 2)); "$2" install || echo "copy $?"
      [ "$(sums)" = "$before" ] && wt version`;
    const { stdout, stderr } = await lab.run(["unshare", "-rm", "sh", "-c", script, "sh", first, second, INSTALL_SH]);
    expect(stdout).toStartWith("download 1\nunpack 1\ncopy 1\nwt ");
    expect(stderr.match(/disk space/g)).toHaveLength(3);
  });
});
