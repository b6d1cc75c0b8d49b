emu_sources += files(
  'heap.c',
  'memory_calls.c',
)
