# zsh, set up for many worktrees at once. Your own settings go in ~/.zshrc.local.

typeset -U path
path=(~/.local/bin $path)

# One history for every row. A line that starts with a space is left out of it.
HISTFILE=~/.zsh_history
HISTSIZE=100000
SAVEHIST=100000
setopt share_history hist_ignore_dups hist_ignore_space

# Commands pasted from an agent often carry comments, and its briefs exclamation marks.
setopt interactive_comments no_bang_hist

bindkey -e
autoload -Uz up-line-or-beginning-search down-line-or-beginning-search
zle -N up-line-or-beginning-search
zle -N down-line-or-beginning-search
bindkey '^[[A' up-line-or-beginning-search '^[OA' up-line-or-beginning-search
bindkey '^[[B' down-line-or-beginning-search '^[OB' down-line-or-beginning-search

zstyle ':completion:*' menu select
eval "$(wt shell-init zsh)"

# The prompt names the machine when it is remote, the folder and the branch. It takes no lock on the index, and the
# branch goes in through psvar, so that its name is never expanded.
_coppice_branch() { psvar[1]=$(git branch --show-current 2>/dev/null) }
autoload -Uz add-zsh-hook
add-zsh-hook precmd _coppice_branch
PROMPT="${SSH_CONNECTION:+%F{yellow\}%m%f }"'%F{blue}%2~%f%(1V. %F{green}%1v%f.) %(?..%F{red})%#%f '

if [[ -r ~/.zshrc.local ]]; then source ~/.zshrc.local; fi
