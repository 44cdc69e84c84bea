# Set-up that the commands in this folder share: system packages, builds and Python environments.
# Everything here writes to standard error and leaves standard input alone.
# shellcheck shell=bash

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

build_packages=(gcc libc6-dev cmake ninja-build pkgconf liblua5.4-dev llvm-19-dev libdnnl-dev
  libsleef-dev libopenblas-openmp-dev libxxhash-dev libzip-dev libcjson-dev libpng-dev
  libedit-dev libopenmpi-dev openmpi-bin libcmocka-dev)

say() { printf 'neap: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# Runs a command in the root while no other command here is setting up. The descriptor is closed
# for the command, so that a daemon it starts cannot keep the lock.
exclusively() (
  cd "$root" || exit
  exec 9<. </dev/null >&2
  flock 9
  "$@" 9<&-
)

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "there is no sudo: install those packages as root, then run this again"
  fi
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]; }

install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "there is no apt-get, so assuming that this system has its own versions of: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  say "installing system packages, which needs root: ${missing[*]}"
  as_root apt-get -q update || say "some package lists could not be updated; trying anyway"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=120 \
    --no-install-recommends install "${missing[@]}" || die "could not install: ${missing[*]}"
}

# The folder of a CMake preset.
build_folder() { if [[ $1 == release ]]; then echo build; else echo "build-$1"; fi; }

# configure PRESET. CMake refuses a folder that was made before the repository moved.
configure() {
  local folder
  folder=$(build_folder "$1")
  install_packages "${build_packages[@]}"
  if [[ -f $folder/build.ninja ]] &&
    grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt"; then
    ninja -C "$folder" --quiet build.ninja >/dev/null || die "could not configure $folder/"
  else
    cmake --preset "$1" --fresh --log-level=WARNING >/dev/null || die "could not configure $folder/"
  fi
}

# build PRESET TARGET
build() {
  configure "$1"
  cmake --build --preset "$1" --target "$2" --parallel "$(nproc)" || die "the build failed"
}

# Much quicker than asking CMake. A folder's own time shows that a file was removed.
command_is_fresh() {
  local inputs=("$root"/{CMakeLists.txt,CMakePresets.json,cmake,base,compiler,backends,vm,lua,include})
  [[ -x $root/build/neap && -f $root/build/fresh &&
    -z $(find "${inputs[@]}" -newer "$root/build/fresh" -print -quit) ]]
}

# The stamp has the time when the build began, so an edit made meanwhile is not missed.
build_command() {
  if command_is_fresh; then return; fi
  say "building $root/build/neap"
  mkdir -p build
  touch build/begun
  build release neap
  mv build/begun build/fresh
}

# make_environment FOLDER REQUIREMENTS
make_environment() {
  if [[ -x $1/bin/python ]] && cmp -s "$2" "$1/requirements.txt"; then return; fi
  install_packages python3 python3-venv ca-certificates
  say "installing $2 in $1/"
  python3 -m venv --clear "$1" || die "could not make $1/"
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check -r "$2" ||
    die "could not install $2"
  cp "$2" "$1/requirements.txt"
}
