import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Board } from "../protocol.ts";
import { Actions } from "./actions/actions.tsx";
import { countOf, type FilterName } from "./board/filters.ts";
import { Header } from "./board/header.tsx";
import { TaskList } from "./board/task-list.tsx";
import { useRoute } from "./data/route.ts";
import { STOPPED } from "./data/server.ts";
import { useBoard } from "./data/use-board.ts";
import { useKeys } from "./keys.ts";
import { OpenPanel } from "./panel/open-panel.tsx";
import { iconAddress } from "./parts/logo.tsx";
import { Loading, ProblemNote } from "./parts/notices.tsx";

export function App(): VNode {
  const { board, lost } = useBoard();
  const route = useRoute();
  const [filter, setFilter] = useState<FilterName>("all");
  const [search, setSearch] = useState("");
  useKeys();
  useTabBadge(board, lost);
  return (
    <Actions board={board}>
      <Header {...{ board, filter, setFilter, search, setSearch }} />
      {lost && <ProblemNote problem={STOPPED} banner />}
      <main class={lost ? "stale" : ""}>
        <div class="board">{board ? <TaskList {...{ board, filter, search, route }} /> : <Loading />}</div>
        {board && route.repo && <OpenPanel board={board} route={route} />}
      </main>
    </Actions>
  );
}

/** The page is mostly in a tab behind others, so the tab itself says when someone waits. */
function useTabBadge(board: Board | null, lost: boolean): void {
  const waiting = board && !lost ? countOf(board, "waiting") : 0;
  useEffect(() => {
    document.title = lost ? "Coppice (stopped)" : waiting > 0 ? `(${waiting}) Coppice` : "Coppice";
    document.querySelector("link[rel=icon]")?.setAttribute("href", iconAddress(waiting > 0));
  }, [waiting, lost]);
}
