# Makes CMake build a project's CUDA code for rvsimt:
#
#     cmake -B build --toolchain PREFIX/lib/rvsimt/cuda/toolchain.cmake
set(CMAKE_CUDA_COMPILER "${CMAKE_CURRENT_LIST_DIR}/bin/nvcc")
set(CUDAToolkit_ROOT "${CMAKE_CURRENT_LIST_DIR}")

# CMake takes the runtime for a static library, and would give programs no path to it.
list(APPEND CMAKE_BUILD_RPATH "${CMAKE_CURRENT_LIST_DIR}/lib")
list(APPEND CMAKE_INSTALL_RPATH "${CMAKE_CURRENT_LIST_DIR}/lib")
