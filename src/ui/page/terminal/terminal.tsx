// The agent's terminal as it is now, with the person's keys passed on. It leaves the terminal's size alone.
import type { Terminal } from "@xterm/xterm";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ProblemView, ScreenView, TaskKey } from "../../protocol.ts";
import { addressOf, call } from "../data/server.ts";
import { useCall } from "../data/use-call.ts";
import { AttachCommand } from "../parts/command.tsx";
import { ProblemNote } from "../parts/notices.tsx";

const REFRESH_MS = 150;

export function LiveTerminal({ target }: { target: TaskKey }): VNode {
  const answer = useCall("screen", target, undefined, REFRESH_MS);
  const [problem, setProblem] = useState<ProblemView>();
  const box = useRef<HTMLDivElement>(null);
  const shown = useRef<ScreenView | undefined>(undefined);
  shown.current = answer?.value;
  const sending = useRef<Promise<unknown>>(Promise.resolve());
  const xterm = useXterm(box, (keys) => {
    const { terminal, canType } = shown.current ?? {};
    if (!terminal || !canType) return;
    // One after another, or keys could overtake each other.
    sending.current = sending.current.then(async () =>
      setProblem((await call("type", { ...target, terminal, keys })).problem),
    );
  });
  useEffect(() => void (xterm && answer?.value && draw(xterm, answer.value)), [xterm, answer]);
  const trouble = answer?.problem ?? problem;
  return (
    <>
      {trouble && <ProblemNote problem={trouble} />}
      <div class="terminal" ref={box} hidden={!answer?.value} />
      <p class="buttons quiet">
        <span class="grow">
          {answer?.value &&
            (answer.value.canType ? "Keys go to it. Ctrl-] leaves it." : "It takes no keys from here now.")}
        </span>
        <AttachCommand {...target} />
      </p>
    </>
  );
}

function useXterm(box: { current: HTMLElement | null }, onKeys: (keys: string) => void): Terminal | undefined {
  const [xterm, setXterm] = useState<Terminal>();
  useEffect(() => {
    const loading: Promise<typeof import("./xterm.ts")> = import(addressOf("/terminal.js").href);
    const opening = loading.then(({ Terminal }) => {
      const terminal = new Terminal({ fontSize: 12, scrollback: 0, convertEol: true });
      if (box.current) terminal.open(box.current);
      terminal.onData((keys) => (keys === "\x1d" ? box.current?.closest<HTMLElement>(".body")?.focus() : onKeys(keys)));
      // So that a paste of several lines is one paste, and submits nothing.
      terminal.write("\x1b[?2004h");
      setXterm(terminal);
      return terminal;
    });
    return () => void opening.then((terminal) => terminal.dispose());
  }, []);
  return xterm;
}

function draw(xterm: Terminal, { text, cursor, columns }: ScreenView): void {
  const lines = text.split("\n");
  xterm.resize(Math.max(80, columns), Math.max(24, lines.length, (cursor?.y ?? 0) + 1));
  const place = cursor ? `\x1b[${cursor.y + 1};${cursor.x + 1}H\x1b[?25h` : "\x1b[?25l";
  xterm.write(`\x1b[0m\x1b[H\x1b[2J${text}${place}`);
}
