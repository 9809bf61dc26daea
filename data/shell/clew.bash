# Completion for clew. Commands, options and their arguments are read from its --help.
# shellcheck shell=bash

_clew_offer() { mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur"); }

_clew_jobs() {
  "$1" ps --json "${@:2}" 2>/dev/null | grep -oE '"job": *"?[^",]+' | sed -E 's/.*": *"?//'
}

_clew() {
  local cur prev words cword split help i
  _init_completion -s || return

  if ((cword == 1)) || [[ ${words[1]} == help ]]; then
    help=$(LC_ALL=C "$1" --help 2>/dev/null)
    _clew_offer "$(sed -n 's/^  \([a-z]*\) .*/\1/p' <<<"$help") help --help --version"
    return
  fi

  # What follows "--" is another program's command line.
  for ((i = 2; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} == -- ]]; then
      _command_offset $((i + 1))
      return
    fi
  done

  help=$(LC_ALL=C "$1" "${words[1]}" --help 2>/dev/null)
  if [[ $prev == -?* && $help =~ \ "$prev"(,\ --[a-z-]+)?=([^ ]+)\ +([^$'\n']*) ]]; then
    case ${BASH_REMATCH[2]} in
    DIR) _filedir -d ;;
    FILE) _filedir ;;
    # The help lists such an option's words after a colon.
    NAME | WORD) _clew_offer "$(sed -En 's/\(.*\)|,| or / /g; s/.*: //p' <<<"${BASH_REMATCH[3]}")" ;;
    esac
  elif [[ $split == true ]]; then
    return
  elif [[ $cur == -* ]]; then
    _clew_offer "$(sed -En 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")"
  elif [[ $help == *"] JOB | TRACE"* ]]; then
    _clew_offer "$(_clew_jobs "$1" --all)"
    _filedir
  elif [[ $help == *"] JOB"* ]]; then
    _clew_offer "$(_clew_jobs "$1")"
  else
    _filedir
  fi
}

complete -F _clew clew
