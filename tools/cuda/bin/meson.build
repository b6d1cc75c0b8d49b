toolkit += custom_target('cuda-nvcc', output: 'nvcc', build_by_default: true,
  command: ['ln', '-sfn', '../../rvsimt-nvcc', '@OUTPUT@'])
install_symlink('nvcc', install_dir: toolkit_dir / 'bin',
  pointing_to: '../../../..' / get_option('bindir') / 'rvsimt-nvcc')
