import { isTerminal } from "../../platform/terminal.ts";
import { write } from "./output.ts";

/** One line on a terminal, redrawn at each percent and cleared at the end. */
export function progressLine(): (sent: number, total: number) => void {
  let shown = isTerminal(2) ? -1 : 100;
  return (sent, total) => {
    const percent = Math.floor((100 * sent) / total);
    if (percent <= shown) return;
    shown = percent;
    const text = percent < 100 ? `${percent}% of ${Math.ceil(total / 1e6)} MB` : "";
    write(2, `\r\x1b[K${text}`);
  };
}
