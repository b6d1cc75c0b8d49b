test_drivers += files(
  'test_differential.py',
  'test_disassembler.py',
  'test_lockstep.py',
  'test_reservations.py',
)

disassemble = executable('disassemble', 'disassemble.c', dependencies: target,
  build_by_default: false)
test_depends += disassemble
test_env.set('DISASSEMBLE', disassemble.full_path())
