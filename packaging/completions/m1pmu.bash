# shellcheck shell=bash
_m1pmu() {
  mapfile -t COMPREPLY < <(m1pmu --complete "${COMP_WORDS[@]:1:COMP_CWORD}")
  if ((COMP_CWORD > 1)); then
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "${COMP_WORDS[COMP_CWORD]}")
  fi
}
complete -o filenames -F _m1pmu m1pmu
