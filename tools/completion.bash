#!/bin/bash
# Bash completion for rvsimt, rvsimt-cc, rvsimt-gdb and rvsimt-compare; source it. Options are read
# from --help. Where nothing is offered, bash completes file names.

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
    local names=(depth-pc simty min-pc min-sp-pc takahashi lorie-strong ipdom-stack mask-stack
        activity-counter ptpc)
    case $2 in
    --reconverge)
        if [[ $1 == *rvsimt-compare && $3 == *,* ]]; then
            names=("${names[@]/#/${3%,*},}")
        elif [[ $1 == *rvsimt-compare ]]; then
            names+=(all)
        fi
        _rvsimt_offer "$3" "${names[@]}"
        ;;
    --simd) _rvsimt_offer "$3" avx512 avx2 portable ;;
    --format) _rvsimt_offer "$3" raw ihex verilog ;;
    --xlen) _rvsimt_offer "$3" 32 64 ;;
    --gdb | -g) _rvsimt_offer "$3" stdio ;;
    --sandbox | --commands) compopt +o default -o dirnames 2>/dev/null ;;
    --stats | --trace | --report | --suppress | --tty | -x | -ix) ;;
    *) _rvsimt_offer "$3" ;;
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
