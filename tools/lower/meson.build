# LLVM's C++ library has the demangler.
llvm = declare_dependency(compile_args: ['-isystem', llvm_variable['includedir']],
  link_args: ['-L' + llvm_variable['libdir'], '-lLLVM-' + llvm_major, '-lstdc++'],
  include_directories: root_include, dependencies: glib)

lower_passes = static_library('lower',
  'arithmetic.c',
  'coordinates.c',
  'exports.c',
  'ir.c',
  'kernels.c',
  'libraries.c',
  'locations.c',
  'managed.c',
  'marks.c',
  'printf.c',
  'ptx.c',
  'ptx_parser.c',
  'reach.c',
  'shared.c',
  'signatures.c',
  'target.c',
  dependencies: llvm)

rvsimt_lower = executable('rvsimt-lower', 'main.c', c_args: '-DLIBCLC="@0@"'.format(libclc_path),
  link_with: lower_passes, dependencies: llvm,
  install: true, install_dir: sdk_install_dir / 'lower')
