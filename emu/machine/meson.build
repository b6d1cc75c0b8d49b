emu_sources += files(
  'futex.c',
  'launch.c',
  'machine.c',
  'parallel/jobs.c',
  'parallel/phase.c',
  'parallel/thread_pool.c',
  'progress.c',
  'residency.c',
  'scheduler.c',
  'state.c',
  'threads.c',
  'verdict.c',
)
