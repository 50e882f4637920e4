# shellcheck shell=bash
# `wt cd` and completion for bash 3.2 and later. Nothing that is typed or offered is ever evaluated.
wt() {
  if [ "${1-}" != cd ]; then
    command wt "$@"
    return
  fi
  local answer
  answer=$(WT_SHELL_CD=1 command wt "$@") || return
  if [ -d "$answer" ]; then builtin cd -- "$answer" || return; else printf '%s\n' "$answer"; fi
}

_wt_complete() {
  local line=${COMP_LINE:0:COMP_POINT} words=() word='' quote='' char at
  # COMP_WORDS keeps quotes and splits at = and :, so the line is split here.
  for ((at = 0; at < ${#line}; at++)); do
    char=${line:at:1}
    case $quote$char in
    \\ | \"\\) at=$((at + 1)); word+=${line:at:1} ;;
    \' | \") quote=$char ;;
    \'\' | \"\") quote='' ;;
    [[:space:]]) [ -z "$word" ] || words+=("$word"); word='' ;;
    *) word+=$char ;;
    esac
  done
  words+=("$word")

  # Readline replaces only the part after the last = or :.
  local kept='' candidate
  [[ -n $quote || $word != *[=:]* ]] || kept=${word%"${word##*[=:]}"}
  COMPREPLY=()
  while IFS=$'\t' read -r candidate _; do
    candidate=${candidate#"$kept"}
    if [ "$candidate" = :files ]; then
      compopt -o default 2>/dev/null
    else
      [ -n "$quote" ] || printf -v candidate %q "$candidate"
      COMPREPLY+=("$candidate")
    fi
  done < <(command wt complete -- "${words[@]:1}" 2>/dev/null)
}

# Bash 3.2 has no compopt, so there file names are offered whenever nothing else is.
if type compopt >/dev/null 2>&1; then complete -F _wt_complete wt; else complete -o default -F _wt_complete wt; fi
