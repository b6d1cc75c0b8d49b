# Its thread and its exit handler point into it, so dlclose must not unmap it.
toolkit += shared_library('rvsimt-cuda', cuda_runtime_sources, include_directories: cuda_include,
  dependencies: [offload, libelf], link_args: '-Wl,-z,nodelete', soversion: 0,
  override_options: instrumented ? ['b_lundef=false'] : [],
  install: true, install_dir: toolkit_dir / 'lib',
  install_rpath: '$ORIGIN/../../../..' / get_option('libdir'))

# A process has one device, so even the static library stands for the shared one. Makefiles often link
# the driver's library without using it.
foreach name : ['libcuda.so', 'libcudart.so', 'libcudart_static.a', 'libcudadevrt.a']
  toolkit += fs.copyfile('runtime.ld', name, install: true, install_dir: toolkit_dir / 'lib')
endforeach
