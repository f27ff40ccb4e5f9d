# shellcheck shell=bash disable=SC2034
# Shared by the scripts beside it: where things are, and installing what is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${KSCOPE_BUILD_DIR:-$root/build}

demo_packages=(gcc g++ cmake ninja-build libjansson-dev libpcre2-dev libdw-dev libunwind-dev
  libtrilinos-kokkos-dev)

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Please have the equivalents of these installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq "${missing[@]}" >/dev/null
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1 generator=()
  shift
  if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S "$root" -B "$folder" "${generator[@]}" "$@" | sed -n '/^-- kscope /,/^-- Config/{/Config/!p}'
}

# compile FOLDER [TARGET...] shows the compiler's output only if it fails.
compile() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}" >"$folder/build.log" 2>&1 ||
    { cat "$folder/build.log" && return 1; }
}
