import type { VNode } from "preact";
import { Icon } from "../parts/icon.tsx";

export function Legend(): VNode {
  return (
    <footer class="legend">
      <p>
        <span>↑ ahead</span>
        <span>↓ behind</span>
        <span>
          <Icon name="pencil" /> uncommitted files
        </span>
        <span>
          <Icon name="mail" /> unread mail
        </span>
        <span>
          <Icon name="bolt" /> conflicts
        </span>
      </p>
      <p>
        <span>
          <kbd>j</kbd> <kbd>k</kbd> move
        </span>
        <span>
          <kbd>Enter</kbd> open
        </span>
        <span>
          <kbd>1</kbd> to <kbd>6</kbd> tabs
        </span>
        <span>
          <kbd>n</kbd> new task
        </span>
        <span>
          <kbd>Esc</kbd> close
        </span>
      </p>
    </footer>
  );
}
