#!/bin/bash
# Bash completion for rvsimt, rvsimt-cc, rvsimt-gdb and rvsimt-compare; source it. Options are read
# from --help, and their values from --values. Where nothing is offered, bash completes file names.

# _rvsimt_offer PREFIX WORDS...
_rvsimt_offer() {
    local word
    for word in "${@:2}"; do
        [[ $word == "$1"* ]] && COMPREPLY+=("$word")
    done
    compopt +o default 2>/dev/null
}

# _rvsimt_options COMMAND: a line per option, which ends in a space if it takes the next word.
_rvsimt_options() {
    local command=${1/#\~\//$HOME/}
    case $command in
    *rvsimt-cc)
        printf '%s\n' --rv64 -nostdlib --help --version
        ;;
    *rvsimt-gdb)
        printf '%s\n' '-ex ' '-x ' '-iex ' '-ix ' -batch -nx -nh -q -tui -i=mi '--tty '
        _rvsimt_options "${command%-gdb}" | grep -vx -e '--gdb ' -e '-g '
        ;;
    *)
        "$command" --help 2>/dev/null |
            sed -nE 's/^  ((-[a-z]), )?(--[a-z-]+)(( )[A-Z])?.*/\3\5\n\2\5/p' | grep '^-'
        ;;
    esac
}

# _rvsimt_value COMMAND OPTION PREFIX
_rvsimt_value() {
    local rvsimt=${1/#\~\//$HOME/} usage names
    rvsimt=${rvsimt%-gdb}
    rvsimt=${rvsimt%-compare}
    case $2 in
    --tty | -x | -ix) usage='--tty FILE' ;;
    --commands) usage='--commands DIR' ;;
    *)
        # The option's long name and what it takes, such as "--stats FILE".
        usage=$("$rvsimt" --help 2>/dev/null |
            sed -nE 's/^  ((-[a-z]), )?(--[a-z-]+)( |\[=)([A-Z]+).*/\2 \3 \5/p' |
            grep -E -e "(^| )$2 " | cut -d ' ' -f 2-)
        ;;
    esac
    case $usage in
    *\ FILE) ;;
    *\ DIR) compopt +o default -o dirnames 2>/dev/null ;;
    *)
        mapfile -t names < <("$rvsimt" --values "${usage% *}" 2>/dev/null | cut -d ' ' -f 1)
        if [[ $1 == *rvsimt-compare && $2 == --reconverge && $3 == *,* ]]; then
            names=("${names[@]/#/${3%,*},}")
        elif [[ $1 == *rvsimt-compare && $2 == --reconverge ]]; then
            names+=(all)
        fi
        _rvsimt_offer "$3" "${names[@]}"
        ;;
    esac
}

_rvsimt() {
    local current=$2 options word pending='' i
    COMPREPLY=()
    mapfile -t options < <(_rvsimt_options "$1")

    # `pending` is the option whose value comes next. Bash makes words of = and : too.
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == [=:] ]]; then
            pending=${COMP_WORDS[i - 1]}
        elif [[ $pending ]]; then
            pending=
        elif [[ $word == -* && $word != -- ]]; then
            [[ " ${options[*]} " == *" $word  "* ]] && pending=$word
        elif [[ $1 != *rvsimt-cc ]]; then
            return 0 # options end at the program
        fi
    done
    [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && pending=${COMP_WORDS[COMP_CWORD - 1]}

    if [[ $pending ]]; then
        _rvsimt_value "$1" "$pending" "$current"
    elif [[ $current == -* ]]; then
        _rvsimt_offer "$current" "${options[@]% }"
    fi
    return 0
}

complete -o default -F _rvsimt rvsimt rvsimt-cc rvsimt-gdb rvsimt-compare
