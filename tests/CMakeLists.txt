# Registers every test with CTest, under the name folder/file: `ctest -R conformance/reduce`.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

set(neap $<TARGET_FILE:neap>)
if(NEAP_EMULATED_COMMAND)
  set(neap ${NEAP_EMULATED_COMMAND})
endif()

set(scratch ${CMAKE_CURRENT_BINARY_DIR}/scratch)
add_test(NAME empty_scratch COMMAND ${CMAKE_COMMAND} -E rm -rf ${scratch})
set_tests_properties(empty_scratch PROPERTIES FIXTURES_SETUP scratch)

# Adds a test that starts with an empty kernel cache of its own.
function(neap_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "NEAP_CACHE_DIR=${scratch}/${name};NEAP_COMMAND=${neap}"
    FIXTURES_REQUIRED scratch
    TIMEOUT 1800)
endfunction()

# Adds NAME/stand-in and NAME/gpu, each of which is skipped if it finds no CUDA device.
function(neap_cuda_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "STAND_IN_ONLY" "" "")
  if(NEAP_EMULATED_COMMAND)
    return()
  endif()
  # The sanitizers do not see into kernels, so compiling thousands more would only cost time.
  if(NEAP_SANITIZE AND NOT name MATCHES "^cuda/(kernels|residency|runtime)|^lua/(bad_index|devices)")
    return()
  endif()
  foreach(place stand-in gpu)
    if(place STREQUAL gpu AND test_STAND_IN_ONLY)
      continue()
    endif()
    neap_test(${name}/${place} ${CMAKE_CURRENT_SOURCE_DIR}/on_cuda.sh ${place} ${test_UNPARSED_ARGUMENTS})
    set_tests_properties(${name}/${place} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${place})
  endforeach()
endfunction()

file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
  */*_test.c */*_test.lua */*_test.py)
# A host that is not instrumented, or not emulated, cannot load the library.
if(NEAP_SANITIZE OR NEAP_SANITIZE_THREADS OR NEAP_EMULATED_COMMAND)
  list(FILTER files EXCLUDE REGEX "^install/")
endif()
foreach(file ${files})
  string(REGEX REPLACE "_test\\.[a-z]+$" "" name ${file})
  set(pytest ${NEAP_PYTHON} -m pytest ${file})
  if(file MATCHES "\\.c$")
    string(REPLACE "/" "_" target ${name}_test)
    add_executable(${target} ${file})
    if(file MATCHES "^api/") # as a host does
      target_link_libraries(${target} PRIVATE neap_shared PkgConfig::LUA OpenMP::OpenMP_C m)
    else()
      target_link_libraries(${target} PRIVATE neap_vm)
    endif()
    target_link_libraries(${target} PRIVATE PkgConfig::CMOCKA)
    # Modules are found beside the program that loads them.
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  endif()
  if(file MATCHES "^cuda/.*\\.c$")
    neap_cuda_test(${name} $<TARGET_FILE:${target}>)
  elseif(file MATCHES "^cuda/.*\\.lua$")
    neap_cuda_test(${name} ${neap} --jit never lua/run.lua ${file})
  elseif(file MATCHES "^cuda/")
    neap_cuda_test(${name} STAND_IN_ONLY ${pytest})
  elseif(file MATCHES "\\.c$")
    neap_test(${name} ${target})
  elseif(file MATCHES "\\.lua$")
    foreach(tier never always)
      neap_test(${name}/jit-${tier} ${neap} --jit ${tier} lua/run.lua ${file})
    endforeach()
    neap_cuda_test(${name} ${neap} --device cuda --jit never lua/run.lua ${file})
    if(NOT name MATCHES "liveness|fusion|workloads") # whose arrays are too large to be pinned
      neap_cuda_test(${name}/unpinned ${neap} --device cuda --disable pin lua/run.lua ${file})
    endif()
  else()
    neap_test(${name} ${pytest})
    if(file MATCHES "^(conformance|programs)/")
      neap_cuda_test(${name} env NEAP_TEST_DEVICE=cuda ${pytest})
    endif()
  endif()
endforeach()

if(NOT NEAP_SANITIZE AND NOT NEAP_SANITIZE_THREADS)
  add_subdirectory(accuracy)
endif()
if(CUDAToolkit_FOUND)
  add_subdirectory(cuda_sim)
endif()
if(NOT NEAP_SANITIZE_THREADS AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(faults)
endif()

if(TARGET neap_isa_avx512)
  add_executable(neap_avx512_rehearsal EXCLUDE_FROM_ALL ${command_sources} backends/avx512_rehearsal.c)
  target_link_libraries(neap_avx512_rehearsal PRIVATE neap_api neap::llvm)
  target_link_options(neap_avx512_rehearsal PRIVATE
                      LINKER:--export-dynamic-symbol=LLVMTargetMachineEmitToMemoryBuffer)
  set_target_properties(neap_avx512_rehearsal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(neap_avx512_rehearsal neap)
endif()
