emu_sources += files(
  'bus_errors.c',
  'footprint.c',
  'memory.c',
  'page_scrub.c',
  'space.c',
  'stacks.c',
)
