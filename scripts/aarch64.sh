# Unpacks a cross compiler, qemu and the arm64 libraries from Debian's packages into build-sysroot/.
# Nothing is installed: that needs no root, and cannot displace a package of the host's.
# shellcheck shell=bash
# shellcheck disable=SC2154 # scripts/test sets root and build_packages

sysroot=$root/build-sysroot

# private_apt ARCHITECTURE STATUS_FILE ARGUMENT...: apt-get, with lists of its own.
private_apt() {
  local state=$sysroot/apt/$1
  mkdir -p "$state"/{lists,archives}/partial
  apt-get -qq -o Dir::State="$state" -o Dir::State::status="$2" -o Dir::Cache="$state" \
    -o APT::Architecture="$1" -o APT::Architectures="$1" -o APT::Sandbox::User="$(id -un)" \
    -o Debug::NoLocking=true --no-install-recommends "${@:3}"
}

# unpack FOLDER ARCHITECTURE STATUS_FILE PATTERN PACKAGE...: of the packages and their dependencies,
# those that the status file lacks and whose names match.
unpack() (
  local folder=$1 apt=(private_apt "$2" "$3") pattern=$4 plan names file
  "${apt[@]}" update || say "some package lists could not be updated; trying anyway"
  plan=$("${apt[@]}" --simulate install "${@:5}") || die "there are no $2 packages for: ${*:5}"
  mapfile -t names < <(awk -v keep="$pattern" '$1 == "Inst" && $2 ~ keep { print $2 }' <<<"$plan")
  mkdir -p "$folder"
  ((${#names[@]})) || return 0
  cd "$sysroot/apt/$2/archives" || return
  "${apt[@]}" download "${names[@]}" || die "could not download: ${names[*]}"
  for file in *.deb; do dpkg-deb --extract "$file" "$folder" || die "could not unpack $file"; done
)

# An absolute link would lead to the host's files.
make_links_relative() {
  local link
  find "$1" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfnr "$1$(readlink "$link")" "$link"
  done
}

# wrap NAME WORD...: makes bin/NAME, which runs these words and then its own arguments.
wrap() {
  printf '#!/bin/sh\nexec %s "$@"\n' "$(printf '%q ' "${@:2}")" >"$sysroot/bin/$1"
  chmod +x "$sysroot/bin/$1"
}

write_wrappers() {
  local tools=$sysroot/tools target=$sysroot/arm64 name
  local with_tools=(env "PATH=$tools/usr/bin:/usr/bin:/bin"
    "LD_LIBRARY_PATH=$tools/usr/lib/$(gcc -print-multiarch)")
  mkdir -p "$sysroot/bin" "$target/proc"
  for name in gcc ld ar ranlib nm objcopy objdump strip; do
    wrap "aarch64-linux-gnu-$name" "${with_tools[@]}" "aarch64-linux-gnu-$name"
  done
  # The emulated program gets the caller's environment, so qemu finds its libraries another way.
  wrap emulate "$(readelf -p .interp /bin/sh | grep -o '/.*')" \
    --library-path "$tools/usr/lib/$(gcc -print-multiarch)" \
    "$(PATH=$tools/usr/bin:$PATH command -v qemu-aarch64)" -cpu neoverse-n1 -L "$target"
  wrap llvm-config "$sysroot/bin/emulate" "$target/usr/lib/llvm-19/bin/llvm-config"
  for name in neap fuzz; do wrap "$name" "$sysroot/bin/emulate" "$root/build-aarch64/$name"; done
  # LLVM asks this file what to compile for, and qemu would show it the host's.
  printf '%s\t: %s\n' processor 0 Features 'fp asimd crc32 atomics fphp asimdhp asimdrdm asimddp' \
    'CPU implementer' 0x41 'CPU part' 0xd0c >"$target/proc/cpuinfo"
}

make_sysroot() {
  local package libraries=()
  for package in "${build_packages[@]}"; do
    if [[ $package == *-dev && $package != *mpi* ]]; then libraries+=("$package"); fi
  done
  if [[ $(cat "$sysroot/packages" 2>/dev/null) != "${libraries[*]}" ]]; then
    command -v apt-get >/dev/null || die "the cross tools come from Debian's packages, by apt-get"
    say "unpacking a cross compiler, qemu and arm64 libraries in $sysroot/"
    rm -rf "$sysroot"
    unpack "$sysroot/tools" "$(dpkg --print-architecture)" /var/lib/dpkg/status . \
      gcc-aarch64-linux-gnu qemu-user
    unpack "$sysroot/arm64" arm64 /dev/null '^(lib|zlib|ocl-icd|llvm-19(-dev)?$)|-dev$' \
      "${libraries[@]}"
    make_links_relative "$sysroot/arm64"
    rm -r "$sysroot/apt"
    echo "${libraries[*]}" >"$sysroot/packages"
  fi
  write_wrappers
}

# Emulation takes ten times as long or more.
choose_slice() {
  if [[ -v NEAP_TEST_ALL ]]; then return; fi
  if [[ " ${ctest_options[*]}" != *" -R"* ]]; then
    export NEAP_TEST_CPU_STEP=${NEAP_TEST_CPU_STEP:-8}
    ctest_options+=(-R '^(accuracy|api|backends|base|compiler|conformance|files|linalg|lua|programs|vm)/')
  fi
}
