if has_gpu_languages
  test_depends += opencl_tools
  test_drivers += files('test_opencl.py')
endif
