emu_sources += files(
  'memory.c',
  'page_scrub.c',
  'space.c',
  'stacks.c',
)
