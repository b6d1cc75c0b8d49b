test_drivers += files('test_checksums.py', 'test_fast_paths.py', 'test_tiles.py')

run_target('bench', command: files('run'), env: test_env, depends: test_depends)
