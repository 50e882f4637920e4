// What the model is told about its binding.

export function boundNotice(worktree: string): string {
  return `This session is bound to the worktree ${worktree}. Relative paths and shell commands resolve there until ExitWorktree; absolute paths are left as they are.`;
}

export function unboundNotice(home: string): string {
  return `This session has left its worktree. Relative paths and shell commands resolve in ${home}.`;
}

export function goneWarning(worktree: string, home: string): string {
  return `The worktree ${worktree} is gone, so this session is back in ${home}. If it was removed with wt, "wt restore" brings it back.`;
}
