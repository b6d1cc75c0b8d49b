# These programs see only the public header and the shared library.
foreach name : ['calls', 'device_host', 'leaks', 'side_by_side', 'signals']
  test_depends += executable(name, name + '.c',
    dependencies: [library_shared, dependency('threads'), libm])
endforeach

test_env.set('LIBRARY_HOSTS', meson.current_build_dir())
test_env.set('LIBRARY_BUILD', meson.project_build_root())
test_env.set('LIBRARY_SANITIZERS', get_option('b_sanitize'))
test_env.set('LIBRVSIMT', librvsimt.full_path())
test_drivers += files('test_device.py', 'test_embedding.py', 'test_interface.py', 'test_side_by_side.py')
