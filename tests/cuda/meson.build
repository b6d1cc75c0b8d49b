if has_gpu_languages
  test_depends += cuda_tools
  test_env.set('RVSIMT_NVCC', rvsimt_nvcc.full_path())
  test_drivers += files('test_cuda_gdb.py', 'test_cuda_tools.py', 'test_nvcc.py', 'test_semantics.py',
    'test_self_checks.py')
endif
