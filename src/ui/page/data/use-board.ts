import { useEffect, useState } from "preact/hooks";
import type { Board } from "../../protocol.ts";
import { addressOf } from "./server.ts";

const RECONNECT_MS = 1500;

/** The server's latest board. It stays while the connection is lost, as it is when a laptop sleeps. */
export function useBoard(): { board: Board | null; lost: boolean } {
  const [board, setBoard] = useState<Board | null>(null);
  const [lost, setLost] = useState(false);
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const socket = new WebSocket(addressOf("/live").href.replace(/^http/, "ws"));
    const tellVisibility = (): void => {
      if (socket.readyState === WebSocket.OPEN) socket.send(document.visibilityState);
    };
    socket.onopen = tellVisibility;
    socket.onmessage = ({ data }) => {
      setBoard(JSON.parse(data));
      setLost(false);
    };
    socket.onclose = () => {
      setLost(true);
      setTimeout(() => setAttempt(attempt + 1), RECONNECT_MS);
    };
    document.addEventListener("visibilitychange", tellVisibility);
    return () => document.removeEventListener("visibilitychange", tellVisibility);
  }, [attempt]);
  return { board, lost };
}
