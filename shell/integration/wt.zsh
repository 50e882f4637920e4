# `wt cd` and completion for zsh. Nothing that is typed or offered is ever evaluated.
wt() {
  if [[ ${1-} != cd ]]; then
    command wt "$@"
    return
  fi
  local answer
  answer=$(WT_SHELL_CD=1 command wt "$@") || return
  if [[ -d $answer ]]; then builtin cd -- "$answer"; else print -r -- "$answer"; fi
}

_wt() {
  local line
  local -a candidates
  for line in ${(f)"$(command wt complete -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
    if [[ $line == :files ]]; then
      compset -P '--*='
      _files
      return
    fi
    candidates+=("${${${line//\\/\\\\}//:/\\:}/$'\t'/:}")
  done
  _describe wt candidates
}

if (( ! $+functions[compdef] )); then
  autoload -Uz compinit && compinit -i
fi
compdef _wt wt
