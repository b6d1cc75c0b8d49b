fuzz_support = static_library('fuzz-support', 'support.c', dependencies: target)

module_seed = custom_target(input: 'module.S', output: 'module.elf',
  command: [cross_gcc, '-march=rv32ima_zicsr', '-mabi=ilp32', '-nostdlib', '-mno-relax', '@INPUT@',
            '-Wl,--emit-relocs,--entry=0,-N,--no-warn-rwx-segments', '-o', '@OUTPUT@'])

on_machines = {'link_with': fuzz_support, 'dependencies': [gdb, target], 'sources': module_seed,
  'c_args': '-DMODULE_SEED="@0@"'.format(module_seed.full_path())}
fuzz_targets = {'engine': on_machines, 'gdb_packets': on_machines, 'loaders': on_machines}
if has_gpu_languages
  fuzz_targets += {'ptx': {'link_with': lower_passes, 'link_depends': devlib,
    'dependencies': [llvm, declare_dependency(link_args: '-Wl,--wrap=refuse')],
    'c_args': '-DDEVICE_LIBRARY="@0@"'.format(devlib.full_path())}}
endif

foreach name, parts : fuzz_targets
  test(name, executable(name, name + '.c', 'mutate.c', kwargs: parts), suite: 'fuzz', timeout: 300)
  if get_option('fuzzing')
    executable('fuzz_' + name, name + '.c', link_args: '-fsanitize=fuzzer', kwargs: parts)
  endif
endforeach
