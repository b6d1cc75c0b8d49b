fuzz_support = static_library('fuzz-support', 'support.c', dependencies: target)

foreach name : ['engine', 'gdb_packets', 'loaders']
  parts = {'link_with': fuzz_support, 'dependencies': [gdb, target]}
  test(name, executable(name, name + '.c', 'mutate.c', kwargs: parts), suite: 'fuzz', timeout: 300)
  if get_option('fuzzing')
    executable('fuzz_' + name, name + '.c', link_args: '-fsanitize=fuzzer', kwargs: parts)
  endif
endforeach
