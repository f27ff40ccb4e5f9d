# shellcheck shell=bash
# Bash completion for kscope. It asks the command, so it knows just what that build has.

_kscope() {
  # COMP_WORDS will not do, since bash breaks it at '=' and ':'.
  local line=${COMP_LINE:0:COMP_POINT} tail=$2 words answer candidate
  # shellcheck disable=SC2162 # an escaped blank belongs to its word
  read -a words <<<"$line"
  [[ $line != *[[:blank:]] || -n $tail ]] || words+=("")
  local word=${words[-1]}
  mapfile -t answer < <("${1/#\~\//$HOME/}" help complete -- "${words[@]:1}" 2>/dev/null)

  COMPREPLY=()
  case ${answer[0]-} in
  words)
    for candidate in "${answer[@]:1}"; do
      [[ $candidate != "$word"* ]] || COMPREPLY+=("${candidate:${#word}-${#tail}}")
    done
    ;;
  commands)
    compopt -o filenames
    mapfile -t COMPREPLY < <(compgen -c -- "$tail")
    ;;
  files) compopt -o default ;;
  esac
}
complete -F _kscope kscope
