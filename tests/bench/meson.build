test_drivers += files('test_checksums.py', 'test_fast_paths.py', 'test_tiles.py')

bench_steps = executable('steps', 'steps.c', dependencies: library_shared)
test_depends += bench_steps
test_env.set('RVSIMT_STEPS', bench_steps.full_path())

run_target('bench', command: files('run'), env: test_env, depends: test_depends)
