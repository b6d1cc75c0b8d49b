emu_sources += files(
  'branch_costs.c',
  'probe.c',
)
