# The guest's headers and runtime. This folder has the same layout when built and when installed,
# which lets rvsimt-cc work from either.

cross_gcc = find_program('riscv64-unknown-elf-gcc', required: false)
if not cross_gcc.found()
  error('riscv64-unknown-elf-gcc is missing; on Debian, install gcc-riscv64-unknown-elf')
endif

# Only picolibc's specs know where it is installed. rvsimt-cc cannot use them itself: they pick
# the wrong libraries for any -march with a Z extension.
picolibc_probe = run_command(cross_gcc, '--specs=picolibc.specs', '-include', 'picolibc.h',
  '-M', '-x', 'c', '/dev/null', check: false)
if picolibc_probe.returncode() != 0
  error('picolibc is missing; on Debian, install picolibc-riscv64-unknown-elf')
endif
picolibc_dir = picolibc_probe.stdout().split()[-1].split('/include/picolibc.h')[0]

runtime_headers = files(
  '../../emu/base/abi.h',
  'include/bits/simt-atomics.h',
  'include/bits/simt-intrinsics.h',
  'include/bits/simt-library.h',
  'include/simt.h',
  'include/sys/features.h',
  'include/sys/mman.h',
  'include/sched.h',
  'include/time.h',
  'runtime/check.h',
  'runtime/heap.h',
  'runtime/lock.h',
  'runtime/runtime.h',
  'runtime/scanner.h',
  'runtime/stream.h',
  'runtime/syscall.h',
)

crt0_sources = files('runtime/crt0.S', 'runtime/note.c')

runtime_sources = files(
  'runtime/atomics.c',
  'runtime/clocks.c',
  'runtime/cxx.c',
  'runtime/files.c',
  'runtime/gamma.c',
  'runtime/heap.c',
  'runtime/kernel_return.S',
  'runtime/launch.c',
  'runtime/lines.c',
  'runtime/lock.c',
  'runtime/malloc.c',
  'runtime/memory_stream.c',
  'runtime/pages.c',
  'runtime/process.c',
  'runtime/random.c',
  'runtime/scan_numbers.c',
  'runtime/scanf.c',
  'runtime/signals.c',
  'runtime/start.c',
  'runtime/stdio.c',
  'runtime/stream.c',
  'runtime/string.c',
  'runtime/syscall.c',
  'runtime/temporary.c',
  'runtime/tokens.c',
)

runtime_flags = [
  '-std=gnu11', '-D_GNU_SOURCE', '-Wall', '-Wextra', get_option('werror') ? '-Werror' : [],
  '-O2', '-g', '-fno-reorder-blocks', '-fno-thread-jumps',
  '-ffunction-sections', '-fdata-sections', '-ftls-model=local-exec', '-mcmodel=medany',
  # It defines memset and calloc, so gcc must not turn its code into calls to those.
  '-fno-tree-loop-distribute-patterns', '-fno-optimize-strlen',
  '-I', meson.project_source_root(),
  '-isystem', meson.current_source_dir() / 'include', '-isystem', picolibc_dir / 'include',
  # Ninja names sources relative to the build folder; neither path may reach a user's program.
  '-ffile-prefix-map=@0@=rvsimt'.format(meson.project_source_root()),
  '-ffile-prefix-map=@SOURCE_ROOT@=rvsimt',
  '-fdebug-prefix-map=@0@=.'.format(meson.project_build_root()),
]

sdk = [
  custom_target('sdk-include', output: 'include', build_by_default: true,
    command: ['ln', '-sfn', meson.current_source_dir() / 'include', '@OUTPUT@']),
]
install_subdir('include', install_dir: sdk_install_dir)
install_subdir('runtime', install_dir: sdk_install_dir)  # for gdb to show

sdk += executable('rvsimt-trim', '../rvsimt-trim.c', dependencies: [glib, libelf],
  install: true, install_dir: sdk_install_dir)

foreach name : ['module.ld', 'relocations.specs', 'simt.ld', 'simt.specs']
  sdk += import('fs').copyfile(name, install: true, install_dir: sdk_install_dir)
endforeach

# Without the C extension, so that it adds none to a program that was built without.
foreach abi, isa : {
  'ilp32': 'rv32ima', 'ilp32f': 'rv32imaf', 'ilp32d': 'rv32imafd',
  'lp64': 'rv64ima', 'lp64f': 'rv64imaf', 'lp64d': 'rv64imafd',
}
  foreach name, sources : {'crt0': crt0_sources, 'runtime': runtime_sources}
    sdk += custom_target(input: sources, output: f'@name@-@abi@.o', depend_files: runtime_headers,
      command: [cross_gcc, f'-march=@isa@', f'-mabi=@abi@', runtime_flags,
                '-r', '@INPUT@', '-o', '@OUTPUT@'],
      install: true, install_dir: sdk_install_dir)
  endforeach
endforeach
