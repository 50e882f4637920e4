import { useEffect, useState } from "preact/hooks";
import type { Board, ProblemView } from "../../protocol.ts";
import { addressOf, call, RESTARTED, STOPPED } from "./server.ts";

const RECONNECT_MS = 1500;

/** The server's latest board. It stays while the connection is lost, as it is when a laptop sleeps. */
export function useBoard(): { board: Board | null; lost: ProblemView | null } {
  const [board, setBoard] = useState<Board | null>(null);
  const [lost, setLost] = useState<ProblemView | null>(null);
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const socket = new WebSocket(addressOf("/live").href.replace(/^http/, "ws"));
    const tellVisibility = (): void => {
      if (socket.readyState === WebSocket.OPEN) socket.send(document.visibilityState);
    };
    socket.onopen = tellVisibility;
    socket.onmessage = ({ data }) => {
      setBoard(JSON.parse(data));
      setLost(null);
    };
    socket.onclose = async () => {
      setLost(STOPPED);
      // A socket is not told why it was refused.
      const { problem } = await call("find", { search: "" });
      if (problem === RESTARTED) setLost(RESTARTED);
      else setTimeout(() => setAttempt(attempt + 1), RECONNECT_MS);
    };
    document.addEventListener("visibilitychange", tellVisibility);
    return () => document.removeEventListener("visibilitychange", tellVisibility);
  }, [attempt]);
  useNewAddress(lost !== null);
  return { board, lost };
}

/** Opening a restarted server's address once brings every other tab along. */
function useNewAddress(isLost: boolean): void {
  useEffect(() => {
    const tabs = new BroadcastChannel("address");
    if (!isLost) tabs.postMessage(location.search);
    tabs.onmessage = ({ data }) => {
      if (isLost && data !== location.search) location.search = data;
    };
    return () => tabs.close();
  }, [isLost]);
}
