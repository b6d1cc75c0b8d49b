gdb_sources = files(
  'agent.c',
  'connection.c',
  'control/catches.c',
  'control/coordinates.c',
  'control/edits.c',
  'control/forward.c',
  'control/hits.c',
  'control/host.c',
  'control/inferior.c',
  'control/launch_view.c',
  'control/libraries.c',
  'control/monitor.c',
  'control/points.c',
  'control/preview.c',
  'control/registers.c',
  'control/reported_stops.c',
  'control/reverse.c',
  'control/stops.c',
  'control/stray_nans.c',
  'control/thread_locals.c',
  'control/threads.c',
  'control/warp_step.c',
  'debugger.c',
  'protocol/commands.c',
  'protocol/data_commands.c',
  'protocol/framing.c',
  'protocol/library_commands.c',
  'protocol/point_commands.c',
  'protocol/run_commands.c',
  'protocol/scanner.c',
  'protocol/thread_commands.c',
)

gdb = declare_dependency(link_with: static_library('gdb', gdb_sources, dependencies: emu),
  dependencies: emu)

gdb_commands = []
foreach name : ['cuda_commands.py', 'host_program.py', 'opencl_ids.py', 'simt_base.py',
  'simt_bytecode.py', 'simt_commands.py', 'simt_compiler.py', 'simt_conditions.py',
  'simt_locations.py', 'simt_mates.py', 'simt_signal_frames.py', 'simt_thread_locals.py',
  'simt_values.py']
  gdb_commands += import('fs').copyfile(name, install: true, install_dir: sdk_install_dir)
endforeach
