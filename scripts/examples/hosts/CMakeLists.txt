# The example hosts, against an installed Neap:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(neap_hosts C)

find_package(neap 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54)

add_executable(gain gain.c)
target_link_libraries(gain PRIVATE neap::neap)

add_executable(audio_filter audio_filter.c)
target_link_libraries(audio_filter PRIVATE neap::static)

add_executable(own_state own_state.c)
target_link_libraries(own_state PRIVATE neap::neap PkgConfig::LUA)
