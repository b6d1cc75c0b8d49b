subdir('lib')
subdir('sdk')

prefix_from_bindir = ''
foreach level : get_option('bindir').split('/')
  prefix_from_bindir = prefix_from_bindir / '..'
endforeach

sdk_location = ['-DSDK_FROM_BINDIR="@0@"'.format(prefix_from_bindir / sdk_install_dir),
  '-DLIBDIR_FROM_BINDIR="@0@"'.format(prefix_from_bindir / get_option('libdir'))]

rvsimt_cc = executable('rvsimt-cc', 'rvsimt-cc.c',
  c_args: ['-DPICOLIBC_DIR="@0@"'.format(picolibc_dir), sdk_location],
  dependencies: glib, link_depends: sdk, install: true)

rvsimt = executable('rvsimt', 'run/host_program.c', 'run/main.c', 'run/refusal.c', 'run/signals.c',
  'run/stack.c',
  c_args: sdk_location, include_directories: root_include,
  dependencies: [library_static, glib, libelf], install: true)

# It checks rvsimt's options before it passes them on, and makes no machine.
rvsimt_gdb = executable('rvsimt-gdb', 'rvsimt-gdb.c', 'run/host_program.c',
  objects: options_object,
  c_args: sdk_location, dependencies: emu, link_depends: gdb_commands, install: true)

rvsimt_compare = configure_file(input: 'rvsimt-compare.py', output: 'rvsimt-compare',
  configuration: {'VERSION': meson.project_version()}, install_dir: get_option('bindir'))

subdir('offload')
subdir('vortex')

# CUDA and OpenCL. Only rvsimt-lower links LLVM.
llvm_major = '19'
libclc_path = '/usr/lib/clc/nvptx64--nvidiacl.bc'
clang = find_program('clang-' + llvm_major, required: get_option('gpu_languages'))
llvm_config = find_program('llvm-config-' + llvm_major, required: get_option('gpu_languages'))
has_gpu_languages = clang.found() and llvm_config.found()
if has_gpu_languages
  llvm_variable = {}
  foreach name : ['bindir', 'includedir', 'libdir']
    llvm_variable += {name: run_command(llvm_config, '--' + name, check: true).stdout().strip()}
  endforeach
  has_gpu_languages = get_option('gpu_languages').require(
    import('fs').exists(libclc_path) and import('fs').exists(llvm_variable['includedir'] / 'llvm-c/Core.h')
    and meson.get_compiler('c').has_header('CL/cl_icd.h'),
    error_message: f'on Debian, install llvm-@llvm_major@-dev, libclc-@llvm_major@ and ocl-icd-opencl-dev').allowed()
endif
if has_gpu_languages
  subdir('lower')
  subdir('devlib')
  subdir('cuda')
  subdir('opencl')
  rvsimt_nvcc = executable('rvsimt-nvcc', nvcc_sources, include_directories: root_include,
    c_args: [sdk_location, f'-DLLVM_MAJOR="@llvm_major@"'], dependencies: glib, install: true)
  cuda_tools = [rvsimt_nvcc, rvsimt_lower, devlib, toolkit]
  opencl_tools = [opencl_driver, rvsimt_lower, devlib, opencl_built_ins]
endif
