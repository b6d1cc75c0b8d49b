# This folder has the layout of a CUDA toolkit, when built and when installed, since makefiles and
# CMake look for one.
toolkit_dir = sdk_install_dir / 'cuda'
fs = import('fs')

nvcc_sources = files('nvcc/chevrons.c', 'nvcc/commands.c', 'nvcc/compile.c', 'nvcc/images.c',
  'nvcc/main.c', 'nvcc/request.c')

cuda_runtime_sources = files(
  'runtime/allocations.c',
  'runtime/arrays.c',
  'runtime/calls.c',
  'runtime/concurrency.c',
  'runtime/copies.c',
  'runtime/events.c',
  'runtime/hints.c',
  'runtime/kernels.c',
  'runtime/properties.c',
  'runtime/queue.c',
  'runtime/registry.c',
  'runtime/startup.c',
  'runtime/streams.c',
  'runtime/textures.c',
)
cuda_include = include_directories('include')

toolkit = [fs.copyfile('toolchain.cmake', install: true, install_dir: toolkit_dir)]
foreach name, place : {'include': meson.current_source_dir() / 'include', 'lib64': 'lib'}
  toolkit += custom_target('cuda-' + name, output: name, build_by_default: true,
    command: ['ln', '-sfn', place, '@OUTPUT@'])
endforeach
install_subdir('include', install_dir: toolkit_dir)
install_symlink('lib64', pointing_to: 'lib', install_dir: toolkit_dir)

# CMake knows a toolkit by this folder.
toolkit += custom_target('cuda-nvvm', output: 'nvvm', build_by_default: true,
  command: ['mkdir', '-p', '@OUTPUT@/libdevice'])
install_emptydir(toolkit_dir / 'nvvm' / 'libdevice')

subdir('bin')
subdir('lib')
