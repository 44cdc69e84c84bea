# Finds the system's libraries. scripts/setup.sh names the packages that hold them.

find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(XXHASH REQUIRED libxxhash) # only its header is used
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip>=1.6)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng>=1.6)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)

# LLVM, by llvm-config: its CMake package would need a C++ compiler.
function(neap_check_llvm_version accepted program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE version)
  if(NOT version VERSION_GREATER_EQUAL 15)
    set(${accepted} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(neap_ask_llvm answer)
  execute_process(COMMAND ${NEAP_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${answer} ${output} PARENT_SCOPE)
endfunction()

find_program(NEAP_LLVM_CONFIG REQUIRED VALIDATOR neap_check_llvm_version
             NAMES llvm-config-19 llvm-config llvm-config-21 llvm-config-20 llvm-config-18
                   llvm-config-17 llvm-config-16 llvm-config-15
             DOC "llvm-config of LLVM 15 or later")
neap_ask_llvm(llvm_headers --includedir)
neap_ask_llvm(llvm_library --link-shared --libfiles)
add_library(neap::llvm INTERFACE IMPORTED)
target_include_directories(neap::llvm INTERFACE ${llvm_headers})
target_link_libraries(neap::llvm INTERFACE ${llvm_library})

# oneDNN, by hand: its CMake package would need a C++ compiler and OpenCL.
find_path(NEAP_DNNL_HEADERS oneapi/dnnl/dnnl.h REQUIRED)
find_library(NEAP_DNNL_LIBRARY dnnl REQUIRED)
add_library(neap::dnnl INTERFACE IMPORTED)
target_include_directories(neap::dnnl INTERFACE ${NEAP_DNNL_HEADERS})
target_link_libraries(neap::dnnl INTERFACE ${NEAP_DNNL_LIBRARY})

# OpenBLAS is loaded by path and not linked: the system's default is often the pthread build, whose
# threads would compete with OpenMP's.
find_path(NEAP_OPENBLAS_HEADERS cblas.h PATH_SUFFIXES openblas-openmp openblas REQUIRED)
find_library(NEAP_OPENBLAS_LIBRARY NAMES libopenblaso.so.0 libopenblas.so.0
             PATH_SUFFIXES openblas-openmp REQUIRED DOC "The OpenMP build of OpenBLAS")
add_library(neap::openblas INTERFACE IMPORTED)
target_include_directories(neap::openblas INTERFACE ${NEAP_OPENBLAS_HEADERS})
target_compile_definitions(neap::openblas INTERFACE NEAP_OPENBLAS_PATH="${NEAP_OPENBLAS_LIBRARY}")

# Without Open MPI, np.dist has only one rank.
pkg_check_modules(MPI IMPORTED_TARGET ompi-c)

# CUDA is optional, and only its headers are used: the backend finds the libraries when it runs.
if(NEAP_CUDA)
  find_package(CUDAToolkit 12.8)
endif()
if(CUDAToolkit_FOUND AND NOT (TARGET CUDA::nvrtc AND TARGET CUDA::cublas))
  message(STATUS "The CUDA toolkit lacks NVRTC or cuBLAS, so the CUDA backend is left out")
  set(CUDAToolkit_FOUND FALSE)
endif()
if(CUDAToolkit_FOUND)
  add_library(neap::cuda INTERFACE IMPORTED)
  target_include_directories(neap::cuda INTERFACE ${CUDAToolkit_INCLUDE_DIRS}
                             ${CUDAToolkit_MATH_INCLUDE_DIR})
  target_compile_definitions(neap::cuda INTERFACE NEAP_CUDA_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
endif()
