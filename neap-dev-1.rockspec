-- Builds the module from this checkout: luarocks --lua-version 5.4 make
rockspec_format = "3.0"
package = "neap"
version = "dev-1"
source = { url = "file://." }
description = {
  summary = "NumPy's arrays for Lua, fused and compiled for the CPU or a GPU",
  license = "MIT",
}
supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }
build = {
  type = "command",
  build_command = "cmake -S . -B build-rock -G Ninja --compile-no-warning-as-error"
    .. " -DBUILD_TESTING=OFF '-DNEAP_ROCK_DIR=$(LIBDIR)' && cmake --build build-rock",
  install_command = "cmake --install build-rock --strip",
  copy_directories = {},
}
