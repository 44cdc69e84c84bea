# libneap, shared and static, and the module for Lua's own interpreter. Each is made of one object
# that joins all the layers, and in which only the header's names are global: a host that links the
# static library may have a `record` or an `evaluate` of its own.

set(layers neap_api neap_lua neap_vm neap_backends neap_compiler neap_base)
list(TRANSFORM layers REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)
add_custom_command(
  OUTPUT neap.o
  COMMAND ${CMAKE_LINKER} -r -o neap.o --whole-archive ${archives}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden neap.o
  DEPENDS ${layers}
  VERBATIM)
add_custom_target(neap_object DEPENDS neap.o)

# `type` is as for add_library, and the rest are its properties.
function(neap_library target type)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/library.map)
  add_library(${target} ${type} ${PROJECT_BINARY_DIR}/neap.o)
  add_dependencies(${target} neap_object)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME neap ${ARGN})
  target_include_directories(${target} INTERFACE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE OpenMP::OpenMP_C PkgConfig::SLEEF Threads::Threads m
                        ${CMAKE_DL_LIBS})
  if(NOT type STREQUAL STATIC)
    # OpenMP's threads and the handlers for fork outlast any one VM, so the code must too.
    target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:--version-script=${exports})
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  endif()
endfunction()

neap_library(neap_shared SHARED VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
neap_library(neap_static STATIC)
target_link_libraries(neap_shared PRIVATE PkgConfig::LUA)
target_link_libraries(neap_static PRIVATE PkgConfig::LUA)

# The interpreter that loads this has Lua's functions, and a second copy of them would corrupt it.
neap_library(neap_lua_module MODULE)
set_target_properties(neap_lua_module PROPERTIES PREFIX "")
