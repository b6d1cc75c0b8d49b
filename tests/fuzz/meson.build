fuzz_support = static_library('fuzz-support', 'support.c', dependencies: target)

module_seed = custom_target(input: 'module.S', output: 'module.elf',
  command: [cross_gcc, '-march=rv32ima_zicsr', '-mabi=ilp32', '-nostdlib', '-mno-relax', '@INPUT@',
            '-Wl,--emit-relocs,--entry=0,-N,--no-warn-rwx-segments', '-o', '@OUTPUT@'])

foreach name : ['engine', 'gdb_packets', 'loaders']
  parts = {'link_with': fuzz_support, 'dependencies': [gdb, target],
           'sources': module_seed, 'c_args': '-DMODULE_SEED="@0@"'.format(module_seed.full_path())}
  test(name, executable(name, name + '.c', 'mutate.c', kwargs: parts), suite: 'fuzz', timeout: 300)
  if get_option('fuzzing')
    executable('fuzz_' + name, name + '.c', link_args: '-fsanitize=fuzzer', kwargs: parts)
  endif
endforeach
