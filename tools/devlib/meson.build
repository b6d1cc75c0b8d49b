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
