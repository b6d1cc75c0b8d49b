cunit = dependency('cunit', required: false)
if not cunit.found()
  test('unit', python, suite: 'unit', env: test_env, args: ['-c',
    'import os; print("needs CUnit"); raise SystemExit(1 if os.environ.get("CI") else 77)'])
  subdir_done()
endif

unit_support = static_library('unit-support', 'runner.c', 'host_fixture.c',
  dependencies: [cunit, emu])

# Each test's sources beyond its own file.
unit_tests = {
  'console': [],
  'debuginfo': [],
  'file_calls': [],
  'memory': [],
  'memory_calls': [],
  'program': [],
  'softfloat': files('../../target-riscv-simt/float/softfloat.c'),
}

foreach name, sources : unit_tests
  program = executable('test_' + name, 'test_' + name + '.c', sources,
    c_args: name == 'softfloat' ? ['-frounding-math'] : [],
    link_with: unit_support, dependencies: [cunit, emu, libm])
  test(name, program, suite: 'unit', timeout: 300,
    env: {'UNIT_GUESTS': meson.current_source_dir() / 'guests'})
endforeach

# This one runs whole programs.
test('history',
  executable('test_history', 'test_history.c', link_with: unit_support,
    dependencies: [cunit, target]),
  suite: 'unit', timeout: 300, depends: rvsimt_cc,
  env: {'UNIT_GUESTS': meson.current_source_dir() / 'guests', 'RVSIMT_CC': rvsimt_cc.full_path()})

foreach name : ['compiler', 'warp_compiler']
  test(name,
    executable('test_' + name, 'test_' + name + '.c', 'random_programs.c', link_with: unit_support,
      dependencies: [cunit, target]),
    suite: 'unit', timeout: 300)
endforeach
