# Bash completion for pgoref. It asks the command itself, so it is never out of date.

_pgoref() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 words=
    local formats='/^Formats/,/^$/s/^  '
    if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
        return
    elif ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p')"
    elif [[ $current == -* ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\?\(--[a-z-]*\) .*/\2/p')
    else
        case $previous in
        --format) words=$("$program" --help | sed -n "$formats"'\([a-z]*\) .*/\1/p') ;;
        --dialect) words=$("$program" --help | sed -n "$formats"'[a-z]* *//p') ;;
        --break | --rule | rules) words=$("$program" rules | cut -d ' ' -f 1) ;;
        --level) words='strict lenient' ;;
        --to) words='json aptool' ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _pgoref pgoref
