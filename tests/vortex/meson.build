test_drivers += files('test_machine.py', 'test_vortex_tools.py')

# It stands in for Vortex's runtime, under that one's name.
vortex_runtime = shared_library('vortex', 'runtime.c', dependencies: cc.find_library('dl', required: false))
vortex_host = executable('vortex_host', 'host.c', link_with: vortex_runtime)
test_depends += [vortex_host, vortex_driver]
test_env.set('VORTEX_HOST', vortex_host.full_path())
test_env.set('VORTEX_DRIVER_FOLDER', meson.project_build_root() / 'tools/vortex')
