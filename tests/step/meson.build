test_drivers += files('test_cosim.py')

if cunit.found()
  test('step',
    executable('test_step', 'test_step.c', link_with: unit_support,
      dependencies: [cunit, emu, library_static]),
    suite: 'step', timeout: 300, depends: rvsimt_cc,
    env: {'STEP_GUEST': meson.current_source_dir() / 'mixed.c', 'RVSIMT_CC': rvsimt_cc.full_path()})
endif
