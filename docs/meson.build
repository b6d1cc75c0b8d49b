other_commands = ['rvsimt-cc', 'rvsimt-compare', 'rvsimt-gdb']

foreach command : ['rvsimt', 'rvsimt-nvcc'] + other_commands
  install_man('man' / command + '.1')
endforeach

# bash-completion loads the file that is named after the command.
completions_dir = get_option('datadir') / 'bash-completion' / 'completions'
install_data('../tools/completion.bash', rename: 'rvsimt', install_dir: completions_dir)
foreach command : other_commands
  install_symlink(command, pointing_to: 'rvsimt', install_dir: completions_dir)
endforeach
