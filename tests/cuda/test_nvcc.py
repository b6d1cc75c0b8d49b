"""rvsimt-nvcc as makefiles and CMake use it. It is installed first, under a path with spaces."""

import functools
import os
import unittest

import cuda
import support

STATIC_KERNEL = """#include <cstdio>
static __device__ int own = %d;
static __global__ void speak() { printf("%%d ", own); }
void %s() { speak<<<1, 1>>>(); cudaDeviceSynchronize(); }
"""
MAIN = "void first(), second(); int main() { first(); second(); }"

USER = """#include <cstdio>
extern __device__ int scale;
extern __managed__ int result;
__device__ int times(int);
static __global__ void speak() { result = times(6); }
int main() {
    int seven = 7;
    cudaMemcpyToSymbol(scale, &seven, sizeof seven);
    speak<<<1, 1>>>();
    cudaDeviceSynchronize();
    printf("%d", result);
}
"""
PROVIDER = """__device__ int scale;
__managed__ int result;
static __global__ void speak() {}
void unused() { speak<<<1, 1>>>(); }
__device__ int times(int n) { __shared__ volatile int held; held = n; return held * scale; }
"""

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(demo LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_library(provider STATIC provider.cu)
add_executable(user user.cu)
set_target_properties(provider user PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(user provider CUDA::cudart)
"""


@functools.cache
def prefix():
    place = support.scratch_path("my prefix")
    support.run("meson", "install", "-C", os.environ["LIBRARY_BUILD"], "--no-rebuild", "--quiet",
                "--destdir", place)
    return next(place.rglob("rvsimt-nvcc")).parent.parent


class InFolder(unittest.TestCase):
    def enter(self, **files):
        self.folder = cuda.folder_with(**files)

    def nvcc(self, line, **options):
        command = prefix() / "bin" / "rvsimt-nvcc"
        return support.run(command, *line.split(), cwd=self.folder, **options)

    def output(self, program="a.out"):
        return cuda.run(self.folder / program, cwd=self.folder).stdout


class Builds(InFolder):
    def test_static_kernels_of_one_name_in_objects_and_libraries(self):
        self.enter(a_cu=STATIC_KERNEL % (1, "first"), b_cu=STATIC_KERNEL % (2, "second"),
                   main_cpp=MAIN)
        self.nvcc("-c a.cu b.cu -Xcompiler -fPIC,-Wall -gencode arch=compute_52,code=sm_52 -MMD")
        self.assertRegex((self.folder / "a.d").read_text(), r"^a\.o: a\.cu")
        self.nvcc("main.cpp a.o b.o -lcudart -lcuda")
        self.assertEqual(self.output(), "1 2 ")
        self.nvcc("-lib a.o -o liba.a")
        self.nvcc("-shared b.o -o libb.so")
        self.nvcc("main.cpp -L. -la,b -Xlinker -rpath,. -o mixed")
        self.assertEqual(self.output("mixed"), "1 2 ")

    def test_relocatable_device_code(self):
        self.enter(user_cu=USER, provider_cu=PROVIDER)
        self.assertRegex(self.nvcc("-c user.cu", status=1).stderr,
                         r"user.cu:5: .*'times\(int\)'.*-rdc=true")
        self.nvcc("-dc user.cu provider.cu")
        self.nvcc("user.o provider.o")
        self.assertEqual(self.output(), "42")
        self.nvcc("-dlink user.o provider.o -o link.o")
        libraries = prefix() / "lib" / "rvsimt" / "cuda" / "lib64"
        support.run("g++", "user.o", "provider.o", "link.o", f"-L{libraries}",
                    f"-Wl,-rpath,{libraries}",
                    "-lcudart", "-o", "by_hand", cwd=self.folder)
        self.assertEqual(self.output("by_hand"), "42")

    def test_cmake(self):
        self.enter(user_cu=USER, provider_cu=PROVIDER, CMakeLists_txt=PROJECT)
        toolchain = prefix() / "lib" / "rvsimt" / "cuda" / "toolchain.cmake"
        cmake = support.require_tool("cmake")
        support.run(cmake, "-B", "build", "--toolchain", toolchain, cwd=self.folder)
        support.run(cmake, "--build", "build", cwd=self.folder)
        self.assertEqual(self.output("build/user"), "42")

    def test_one_file_frees_what_another_has_allocated(self):
        self.enter(a_cu="__global__ void get(int **p) { **p = (*p = new int, 5); }",
                   b_cu="""__global__ void get(int **);
                   __global__ void put(int **p) {
                       int *old = *p; delete old; printf("%d", (*p = new int) == old); }
                   int main() {
                       int **p; cudaMalloc(&p, 8); get<<<1, 1>>>(p); put<<<1, 1>>>(p); }""")
        self.nvcc("a.cu b.cu")
        self.assertEqual(self.output(), "1")

    def test_source_as_people_save_it(self):
        self.enter(kernel_cuh='__global__ void k() { printf("%d", ARCH + N); }\r\n'
                              "void go() { k << <1, 1 >> > (); }\r\n",
                   APP_CU='\ufeff#ifdef __CUDA_ARCH__\r\n#define ARCH __CUDA_ARCH__\r\n#else\r\n'
                          '#define ARCH 0\r\n#endif\r\n#include "kernel.cuh"\r\n'
                          'int main() { go(); }\r\n')
        self.nvcc("APP.CU -arch sm_75 -D N=3")
        self.assertEqual(self.output(), "753")


class Errors(InFolder):
    def complaint(self, source, line="app.cu", **options):
        self.enter(app_cu=source)
        text = self.nvcc(line, status=1, **options).stderr
        self.assertEqual([path.name for path in self.folder.iterdir()], ["app.cu"])
        self.assertEqual((self.folder / "app.cu").read_text(), source)
        return text

    def test_compile_error_is_told_once(self):
        text = self.complaint("__global__ void k() {\n    missing = 1;\n}")
        self.assertEqual(text.count("app.cu:2:5: error: use of undeclared identifier 'missing'"), 1)

    def test_what_is_left_out_is_named(self):
        cases = {
            "#include <cublas_v2.h>": "cuBLAS",
            "#include <cuda_fp8.h>\n__nv_fp8_e4m3 x;": "fewer than 16 bits",
            "#include <mma.h>": "tensor cores",
            "#include <cuda.h>\nint main() { cuInit(0); }": "the driver API",
            "cudaGraph_t graph;": "graphs",
            "__global__ void a() {} __global__ void b() { a<<<1, 1>>>(); }":
                "launches from kernels",
            '__global__ void k() { asm("wgmma.fence.sync.aligned;"); }': "tensor cores",
            '__global__ void k() { asm("mbarrier.init.b64 [0], 1;"); }': "mbarrier.init.b64",
        }
        for source, name in cases.items():
            with self.subTest(name):
                self.assertIn(name, self.complaint(source))

    def test_missing_clang(self):
        self.assertRegex(self.complaint("", env={"PATH": "/nonexistent"}),
                         r"clang-\d+ is not on the PATH; .*install")

    def test_bad_command_lines(self):
        causes = {"app.cu -o app.cu": "would overwrite", "app.cu --frob": "unknown option",
                  "-ptx app.cu": "no PTX", "other.cu": "no file 'other.cu'",
                  "app.cu -o": "needs a value"}
        for line, cause in causes.items():
            with self.subTest(line):
                self.assertIn(cause, self.complaint("int main() {}", line))


if __name__ == "__main__":
    unittest.main()
