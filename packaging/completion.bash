# shellcheck shell=bash
# Bash completion for aiesim. Commands, options and keys are read from the program itself.

_aiesim_keys() {
    "$1" keys | awk '/^\[/ { section = substr($1, 2, length($1) - 2); sub(/N$/, "0", section) }
                     $2 == "=" && /^  [a-z]/ && section !~ /[A-Z]/ { print section "." $1 "=" }'
}

_aiesim() {
    local program=$1 word=$2 previous=$3 words commands command=()
    commands=$("$program" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]\+\) .*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command=("${COMP_WORDS[1]}")
    fi
    if [[ $previous == --set || $previous == --sweep ]]; then
        words=$(_aiesim_keys "$program")
        compopt -o nospace 2>/dev/null
    elif [[ $word == -* ]]; then
        words=$("$program" "${command[@]}" --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
    elif [[ $previous == --* ]]; then
        words=$("$program" "${command[@]}" --help |
            sed -n "s/^  ${previous//[^a-z-]/} \([a-z]\+|[a-z|]\+\).*/\1/p" | tr '|' ' ')
    elif ((COMP_CWORD == 1)); then
        words="$commands"
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$word")
    fi
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _aiesim aiesim
