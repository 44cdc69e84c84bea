# What cmake --install puts under a prefix, and the .deb of it. No installed file names the prefix,
# so the tree may be moved. With NEAP_ROCK_DIR, only Lua's module is installed, there.
include(CMakePackageConfigHelpers)

set(NEAP_LUA_INSTALL_DIR ${CMAKE_INSTALL_LIBDIR}/lua/5.4 CACHE STRING "Where Lua's neap.so goes")
set(NEAP_MODULE_INSTALL_DIR ${CMAKE_INSTALL_LIBDIR}/neap)
if(DEFINED NEAP_ROCK_DIR)
  set(NEAP_LUA_INSTALL_DIR ${NEAP_ROCK_DIR})
  set(NEAP_MODULE_INSTALL_DIR ${NEAP_ROCK_DIR}/neap)
endif()
get_property(modules GLOBAL PROPERTY NEAP_MODULES)
install(TARGETS neap_lua_module DESTINATION ${NEAP_LUA_INSTALL_DIR})
install(TARGETS ${modules} DESTINATION ${NEAP_MODULE_INSTALL_DIR})
if(DEFINED NEAP_ROCK_DIR)
  return()
endif()

install(TARGETS neap neap_shared neap_static)
install(FILES include/neap.h TYPE INCLUDE)
install(FILES docs/neap.d.lua DESTINATION ${CMAKE_INSTALL_DATADIR}/neap/luals)
install(DIRECTORY scripts/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/neap)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md PATTERN *.png)
configure_file(docs/neap.1.in neap.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/neap.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(private_libraries ${LUA_LDFLAGS} ${SLEEF_LDFLAGS} -lgomp -lpthread -ldl -lm)
list(JOIN private_libraries " " private_flags)
file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH lib_to_include /${CMAKE_INSTALL_LIBDIR} /${CMAKE_INSTALL_INCLUDEDIR})
configure_file(cmake/neap.pc.in package/neap.pc @ONLY)
configure_file(cmake/neap-config.cmake.in package/neap-config.cmake @ONLY)
write_basic_package_version_file(package/neap-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/neap.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/package/neap-config.cmake
              ${PROJECT_BINARY_DIR}/package/neap-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/neap)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Neap project" CACHE STRING "The .deb's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION
    "Neap records array operations in Lua scripts, fuses them into a few kernels
and compiles those for the CPU or an NVIDIA GPU. This package has the command,
the C library and the module for Lua 5.4.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-openmp) # loaded by path, so no tool can see it
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "lua5.4, openmpi-bin, pkgconf, liblua5.4-dev, libsleef-dev")
include(CPack)
