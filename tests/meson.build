# Each folder adds its Python unittest drivers to test_drivers. One that builds a helper program
# adds that to test_depends, and names it in test_env.
test_drivers = []
test_depends = [rvsimt, rvsimt_cc, rvsimt_gdb]
test_env = environment({
  'RVSIMT': rvsimt.full_path(),
  'RVSIMT_CC': rvsimt_cc.full_path(),
  'RVSIMT_GDB': rvsimt_gdb.full_path(),
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
})
python = find_program('python3')

subdir('bare')
subdir('bench')
subdir('check')
subdir('cli')
subdir('cuda')
subdir('opencl')
subdir('fuzz')
subdir('gdb')
subdir('guest')
subdir('isa')
subdir('library')
subdir('linux')
subdir('mechanisms')
subdir('memory')
subdir('observe')
subdir('paths')
subdir('progress')
subdir('syscalls')
subdir('traces')
subdir('unit')
subdir('vortex')
subdir('step') # after unit, whose runner it uses

fs = import('fs')
# These programs are too short to get hot, so they run again with everything compiled.
also_compiled = ['breakpoints', 'paths', 'reverse', 'stepping', 'traces']
foreach driver : test_drivers
  folder = meson.project_source_root() / fs.parent(driver)
  name = fs.stem(driver).substring(5)
  discover = ['-m', 'unittest', 'discover', '-v', '-s', folder, '-p', fs.name(driver)]
  common = {'suite': fs.name(folder), 'env': test_env, 'depends': test_depends, 'timeout': 900}
  test(name, python, args: discover, kwargs: common)
  if name in also_compiled
    test(name + '_compiled', find_program('env'), args: ['RVSIMT_TEST_JIT=always', python.full_path()] + discover,
      kwargs: common)
  endif
endforeach
