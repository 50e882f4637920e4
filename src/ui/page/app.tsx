import type { VNode } from "preact";
import { Actions } from "./actions/actions.tsx";
import { useNotifications, useTabBadge } from "./attention.ts";
import { filterNamed } from "./board/filters.ts";
import { Header } from "./board/header.tsx";
import { TaskList } from "./board/task-list.tsx";
import { useRoute } from "./data/route.ts";
import { useBoard } from "./data/use-board.ts";
import { useKeys } from "./keys.ts";
import { OpenPanel } from "./panel/open-panel.tsx";
import { Loading, ProblemNote } from "./parts/notices.tsx";

export function App(): VNode {
  const { board, lost } = useBoard();
  const route = useRoute();
  const [filter, search] = [filterNamed(route.filter), route.search ?? ""];
  useKeys();
  useTabBadge(board, lost !== null);
  const notifications = useNotifications(board);
  return (
    <Actions board={board}>
      <Header {...{ board, filter, search, notifications }} />
      {lost && <ProblemNote problem={lost} banner />}
      <main class={lost ? "stale" : ""}>
        <div class="board">{board ? <TaskList {...{ board, filter, search, route }} /> : <Loading />}</div>
        {board && (route.repo || route.hosts) && <OpenPanel board={board} route={route} />}
      </main>
    </Actions>
  );
}
