import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { timeAgo } from "../../../platform/text.ts";

const TICK_MS = 20_000;

export function Ago({ time }: { time: string }): VNode {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={time} title={time}>
      {timeAgo(time)}
    </time>
  );
}
