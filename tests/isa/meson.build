test_drivers += files(
  'test_cache_blocks.py',
  'test_differential.py',
  'test_disassembler.py',
  'test_lockstep.py',
  'test_narrowing.py',
  'test_reservations.py',
)

disassemble = executable('disassemble', 'disassemble.c', dependencies: target,
  build_by_default: false)
test_depends += disassemble
test_env.set('DISASSEMBLE', disassemble.full_path())

# A test for each, so that the summary shows one that could not be tested as skipped.
test_env.set('RVSIMT_BACK_ENDS', ' '.join(get_option('simd')))
foreach simd : ['avx512', 'avx2', 'portable']
  test('back_end_' + simd, python, args: [files('back_end.py'), simd], suite: 'isa',
    env: test_env, depends: test_depends, timeout: 900)
endforeach
