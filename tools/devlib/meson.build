devlib_flags = [
  '--target=riscv64-unknown-elf', '-march=rv64imafdc_zba_zbb_zbs', '-mabi=lp64d', '-mno-relax',
  '-std=gnu11', '-ffreestanding', '-Wall', '-Wextra', get_option('werror') ? '-Werror' : [],
  '-O2', '-fno-math-errno', '-fwrapv', '-fno-strict-aliasing', '-fno-vectorize', '-fno-slp-vectorize',
  '-ffp-contract=off', '-mllvm', '-jump-threading-threshold=0', '-I', meson.project_source_root(),
]

devlib_parts = []
foreach source : [
  'atomics.c',
  'c_library.c',
  'exponentials.c',
  'floats.c',
  'integers.c',
  'math.c',
  'opencl/printf.c',
  'opencl/support.c',
  'ptx/floats.c',
  'ptx/integers.c',
  'ptx/memory.c',
  'ptx/threads.c',
  'ptx/video.c',
  'special.c',
  'textures.c',
  'threads.c',
  'warp.c',
]
  name = source.underscorify()
  devlib_parts += custom_target(input: source, output: name + '.bc', depfile: name + '.d',
    command: [clang, devlib_flags, '-MD', '-MF', '@DEPFILE@', '-emit-llvm', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach

devlib = custom_target(input: devlib_parts, output: 'devlib.bc',
  command: [llvm_variable['bindir'] / 'llvm-link', '@INPUT@', '-o', '@OUTPUT@'],
  install: true, install_dir: sdk_install_dir / 'devlib')

opencl_flags = [
  '--target=nvptx64-nvidia-nvcl', '-march=sm_70', '--cuda-path=/nonexistent', '-cl-std=CL3.0',
  '-Xclang', '-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue',
  '-Xclang', '-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics',
  '-Dcl_khr_subgroups', '-Wall', get_option('werror') ? '-Werror' : [],
  '-O2', '-Xclang', '-disable-llvm-passes', '-I', meson.project_source_root(),
]

opencl_parts = []
foreach name : ['arithmetic', 'atomics', 'sub_groups', 'work_items']
  opencl_parts += custom_target(input: f'opencl/@name@.cl', output: f'opencl_@name@.bc',
    depend_files: 'opencl/builtins.h',
    command: [clang, opencl_flags, '-emit-llvm', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach

opencl_built_ins = custom_target(input: opencl_parts, output: 'opencl.bc',
  command: [llvm_variable['bindir'] / 'llvm-link', '@INPUT@', '-o', '@OUTPUT@'],
  install: true, install_dir: sdk_install_dir / 'devlib')
