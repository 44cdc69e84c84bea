# Neap's build: a static library for each layer, libneap, the command, and the modules beside them.
# Sources are found by folder, so a new file needs no change here.
cmake_minimum_required(VERSION 3.25)

set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug")
set(CMAKE_C_FLAGS_RELEASE "-O2 -g" CACHE STRING "Flags for a Release build")
project(neap VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Virtual machine for array programs, scripted in Lua")

option(NEAP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(NEAP_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(NEAP_FUZZ "Instrument for libFuzzer, which needs clang, and build tests/fuzz" OFF)
option(BUILD_TESTING "Build the tests, which need cmocka" ON)
option(NEAP_CUDA "Build the CUDA backend, if a toolkit of version 12.8 or later is found" ON)
option(NEAP_MPI "Build np.dist's module, if Open MPI is found" ON)
set(NEAP_PYTHON ${PROJECT_SOURCE_DIR}/.venv/bin/python
    CACHE FILEPATH "The Python that runs the tests, with tests/requirements.txt installed")

include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

neap_layer(neap_base FOLDERS base LINKS m)
target_include_directories(neap_base SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})

neap_layer(neap_compiler FOLDERS compiler LINKS neap_base)

neap_layer(neap_backends FOLDERS backends backends/cpu backends/cpu/routines
           LINKS neap_compiler OpenMP::OpenMP_C PkgConfig::SLEEF Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(neap_backends PUBLIC NEAP_HAS_CUDA=$<BOOL:${CUDAToolkit_FOUND}>)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(backends/module.c PROPERTIES
                            COMPILE_DEFINITIONS NEAP_BIN_TO_LIB="${bin_to_lib}")
neap_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  neap_instruction_set(avx2 -mavx2 -mfma -mf16c)
  neap_instruction_set(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mf16c
                       -mprefer-vector-width=512)
endif()

neap_layer(neap_vm FOLDERS vm vm/dist vm/files vm/files/csv vm/gradients vm/programs
           LINKS neap_backends)
neap_add_build_identity(neap_vm)

neap_layer(neap_lua FOLDERS lua lua/programs LINKS neap_vm PkgConfig::LUA)
neap_embed_lua(neap_lua lua/lib)
target_compile_options(neap_lua PRIVATE -fno-plt) # recording is mostly short calls into Lua

neap_layer(neap_api FOLDERS vm/api lua/api LINKS neap_lua)
include(cmake/library.cmake)

# The command has its own copy of the library, which starts sooner than a shared one.
neap_sources(command_sources lua/command)
add_executable(neap ${command_sources})
target_link_libraries(neap PRIVATE neap_api)

neap_module(llvm FOLDERS backends/cpu/modules/llvm LINKS neap::llvm)
neap_module(dnnl FOLDERS backends/cpu/modules/dnnl LINKS neap::dnnl OpenMP::OpenMP_C)
neap_module(blas FOLDERS backends/cpu/modules/blas
            LINKS neap::openblas OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
neap_module(lapack FOLDERS backends/cpu/modules/lapack
            LINKS neap::openblas OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
neap_module(npz FOLDERS vm/files/modules/npz LINKS neap_vm PkgConfig::ZIP)
neap_module(png FOLDERS vm/files/modules/png LINKS neap_vm PkgConfig::PNG)
neap_module(safetensors FOLDERS vm/files/modules/safetensors LINKS neap_vm PkgConfig::CJSON)
if(NEAP_MPI AND MPI_FOUND)
  neap_module(mpi FOLDERS vm/dist/modules/mpi LINKS PkgConfig::MPI)
endif()
neap_module(repl FOLDERS lua/repl LINKS PkgConfig::LUA PkgConfig::EDIT)
foreach(name statements entry display complete help session)
  neap_embed_text(neap-repl repl_${name} lua/repl/${name}.lua)
endforeach()
neap_embed_text(neap-repl repl_reference docs/reference.md)
if(CUDAToolkit_FOUND)
  neap_module(cuda FOLDERS backends/cuda backends/cuda/generate backends/cuda/routines
              LINKS neap::cuda ${CMAKE_DL_LIBS})
  neap_embed_text(neap-cuda cuda_prelude backends/cuda/generate/prelude.cuh)
  foreach(file arguments.h common.cuh scan.cuh nonzero.cuh sort.cuh accumulate.cuh copy.cuh)
    cmake_path(GET file STEM name)
    neap_embed_text(neap-cuda cuda_${name} backends/cuda/routines/${file})
  endforeach()

  add_executable(gpu_probe scripts/gpu/probe.c) # for scripts/gpu-bundle's benchmark
  target_link_libraries(gpu_probe PRIVATE $<TARGET_OBJECTS:neap-cuda> neap_backends neap::cuda)
  add_dependencies(gpu_probe neap-cuda)
endif()

add_executable(bench_embedding EXCLUDE_FROM_ALL scripts/benchmarks/embedding.c)
target_link_libraries(bench_embedding PRIVATE neap_shared)
add_executable(bench_tracing EXCLUDE_FROM_ALL scripts/benchmarks/tracing.c lua/command/sampler.c)
target_link_libraries(bench_tracing PRIVATE neap_api)
add_executable(bench_launch EXCLUDE_FROM_ALL scripts/benchmarks/launch.c)
target_link_libraries(bench_launch PRIVATE neap_vm)
add_executable(bench_machine EXCLUDE_FROM_ALL scripts/benchmarks/machine.c)
target_compile_options(bench_machine PRIVATE -march=native -ffp-contract=fast)
target_link_libraries(bench_machine PRIVATE OpenMP::OpenMP_C)

if((NEAP_FUZZ OR BUILD_TESTING) AND EXISTS ${PROJECT_SOURCE_DIR}/tests/fuzz)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/install.cmake)

if(BUILD_TESTING AND EXISTS ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt)
  enable_testing()
  add_subdirectory(tests)
  if(CUDAToolkit_FOUND) # this test also calls functions that the module does not export
    target_link_libraries(cuda_runtime_test PRIVATE $<TARGET_OBJECTS:neap-cuda>)
    add_dependencies(cuda_runtime_test neap-cuda)
  endif()
endif()
