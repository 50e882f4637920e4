import { isTerminal } from "../../platform/terminal.ts";
import { print } from "./output.ts";

/**
 * Shows what `draw` returns until the process is interrupted: in place on a terminal, and elsewhere once for each
 * change. It rests four times as long as a drawing takes, so watching costs the agents little.
 */
export async function showLive(draw: () => Promise<string>): Promise<never> {
  for (let shown = ""; ; ) {
    const started = performance.now();
    const frame = await draw();
    if (isTerminal(1)) process.stdout.write(inPlace(frame));
    else if (frame !== shown) print(`${frame}\n`);
    shown = frame;
    await Bun.sleep(Math.max(1000, 4 * (performance.now() - started)));
  }
}

/** Long lines are cut, not wrapped. It leaves no mode switched on, so Ctrl-C has nothing to undo. */
function inPlace(frame: string): string {
  const lines = frame.split("\n");
  const room = Math.max(2, (process.stdout.rows || 24) - 1);
  const fitted = lines.length > room ? [...lines.slice(0, room - 1), `and ${lines.length - room + 1} more`] : lines;
  return `\x1b[?7l\x1b[H${fitted.map((line) => `\x1b[2K${line}\n`).join("")}\x1b[J\x1b[?7h`;
}
