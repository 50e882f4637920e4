# `wt cd` and completion for fish. Nothing that is typed or offered is ever evaluated.
function wt
    if test "$argv[1]" != cd
        command wt $argv
        return
    end
    set -l answer (env WT_SHELL_CD=1 wt $argv)
    or return
    if test -d "$answer"
        cd $answer
    else
        printf '%s\n' $answer
    end
end

function __wt_complete
    set -l typing (commandline --current-token --cut-at-cursor)
    set -l before (commandline --current-process --tokenize --cut-at-cursor)
    set -l word (string unescape -- $typing)
    set -l candidates (command wt complete -- $before[2..-1] "$word" 2>/dev/null)
    if test "$candidates" = :files
        __fish_complete_path $typing
    else
        string join \n -- $candidates
    end
end

complete --command wt --erase
complete --command wt --no-files --arguments '(__wt_complete)'
