# The handlers are compiled once per vector unit, XLEN and row width.
avx2_flags = ['-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mlzcnt', '-mpopcnt', '-mno-vzeroupper']
simd_flags = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  simd_flags += {
    'avx2': avx2_flags,
    'avx512': avx2_flags + ['-mavx512f', '-mavx512vl', '-mavx512bw', '-mavx512dq', '-mavx512cd',
                            '-mprefer-vector-width=512'],
  }
endif

handler_flags = [
  '-ffp-contract=off',  # error terms need each operation rounded as written
  '-fno-math-errno', '-fno-trapping-math',  # the host's errno and flags are of no use
  '-fno-strict-aliasing',
  '-fno-stack-protector',
] + cc.get_supported_arguments(
  '-fno-tree-loop-distribute-patterns',  # a row that is copied must stay in vector registers
  '-Wno-tsan',  # fences order guest memory, which ThreadSanitizer is told to ignore
)
# The loops over lanes vectorise only at -O3. Below -O2, inlining alone keeps the stack small.
optimized = get_option('optimization') in ['2', '3'] and get_option('b_sanitize') == 'none'
handler_options = ['optimization=' + (optimized ? '3' : '1')]
if optimized
  # The handlers are short and straight, so these passes find little in them, and take about a
  # sixth of the time to build. Jump threading and PRE are not among them: hot handlers need those.
  handler_flags += cc.get_supported_arguments(
    '-fno-code-hoisting', '-fno-gcse', '-fno-gcse-after-reload',
    '-fno-rerun-cse-after-loop', '-fno-tree-vrp', '-fno-split-paths',
    '-fno-ipa-cp', '-fno-ipa-icf', '-fno-ipa-modref', '-fno-ipa-sra', '-fno-schedule-insns2',
  )
endif
# A row of more than 8 vectors does not stay in registers, so unrolling its loops gains little.
compact_flags = cc.get_supported_arguments('--param=max-completely-peel-times=8')
# Full debug information would double the time to build. Sanitizers' reports need line numbers.
if get_option('debug')
  handler_flags += optimized ? '-g0' : '-g1'
endif

handler_libraries = []
backend_rows = []
foreach simd, flags : simd_flags
  if simd not in get_option('simd')
    continue
  endif
  foreach xlen : [32, 64]
    foreach lanes : [1, 32, 64]
      # A lone thread gains nothing from AVX-512, and borrows the AVX2 copy.
      borrows = lanes == 1 and simd == 'avx512' and 'avx2' in get_option('simd')
      symbol = 'backend_@0@_rv@1@_x@2@'.format(borrows ? 'avx2' : simd, xlen, lanes)
      backend_rows += 'BACKEND(@0@, @1@)'.format(symbol, simd)
      # The copies that run by default are worth their time to build: see handlers/copies.h.
      # Where there is a vector back end, a lone thread's hot code is compiled.
      if simd == 'portable'
        specialised = simd_flags.keys() == ['portable'] and lanes != 64
      else
        specialised = lanes == 32
      endif
      if not borrows
        handler_libraries += static_library(symbol, 'engine/handlers/handlers.c',
          c_args: flags + handler_flags + (specialised ? [] : compact_flags) + [
            '-DXLEN=@0@'.format(xlen), '-DLANES=@0@'.format(lanes), '-DBACKEND_SYMBOL=' + symbol,
            '-DSPECIALISED=@0@'.format(specialised.to_int()),
            '-DSIMD_HEADER="target-riscv-simt/engine/handlers/simd_@0@.h"'.format(simd)],
          override_options: handler_options,
          include_directories: root_include, dependencies: emu_dependencies)
      endif
    endforeach
  endforeach
endforeach

backends = configuration_data()
backends.set('BACKEND_LIST', ' '.join(backend_rows))
configure_file(output: 'backends.h', configuration: backends)

target_sources = files(
  'commit/accesses.c',
  'commit/recorder.c',
  'commit/rows.c',
  'debug.c',
  'debug_nans.c',
  'debug_registers.c',
  'engine/backend.c',
  'engine/code_cache.c',
  'engine/core_memory.c',
  'engine/engine.c',
  'engine/guards.c',
  'engine/helpers/access.c',
  'engine/helpers/cache_block.c',
  'engine/helpers/carryless.c',
  'engine/helpers/collective.c',
  'engine/helpers/csr.c',
  'engine/helpers/float.c',
  'engine/helpers/probing.c',
  'engine/helpers/reservation.c',
  'engine/helpers/system.c',
  'engine/helpers/trap.c',
  'engine/helpers/vortex.c',
  'engine/spin/memory.c',
  'engine/spin/search.c',
  'engine/spin/state.c',
  'engine/spin/step.c',
  'engine/tile_cache.c',
  'engine/translate.c',
  'engine/transpose.c',
  'float/softfloat.c',
  'graph/digraph.c',
  'graph/flow_blocks.c',
  'graph/flow_graph.c',
  'graph/sweep.c',
  'isa/compressed.c',
  'isa/csr.c',
  'isa/decode.c',
  'isa/disassemble.c',
  'isa/explain.c',
  'isa/fetch.c',
  'isa/idioms.c',
  'isa/lone_loads.c',
  'isa/lacking.c',
  'isa/requirements.c',
  'isa/value_flow.c',
  'reconverge/activity_counter.c',
  'reconverge/adaptive.c',
  'reconverge/depth_pc.c',
  'reconverge/ipdom_stack.c',
  'reconverge/lane_pcs.c',
  'reconverge/lorie_strong.c',
  'reconverge/mask_stack.c',
  'reconverge/mechanisms.c',
  'reconverge/min_pc.c',
  'reconverge/min_sp_pc.c',
  'reconverge/ptpc.c',
  'reconverge/simty.c',
  'reconverge/structured.c',
  'reconverge/takahashi.c',
  'reconverge/vortex.c',
  'riscv.c',
  'warp/blame.c',
  'warp/counters.c',
  'warp/cpu.c',
  'warp/flow.c',
  'warp/machine_mode.c',
  'warp/stack_use.c',
)

# These run only on hosts with AVX2.
compilers = static_library('compilers', files(
    'engine/x86/access.c',
    'engine/x86/assembler.c',
    'engine/x86/atomics.c',
    'engine/x86/csr.c',
    'engine/x86/emitter.c',
    'engine/x86/float.c',
    'engine/x86/integer.c',
    'engine/x86/runtime.c',
    'engine/x86/thread.c',
    'engine/x86/thread_compiler.c',
    'engine/x86/warp/access.c',
    'engine/x86/warp/call.c',
    'engine/x86/warp/control.c',
    'engine/x86/warp/dispatcher.c',
    'engine/x86/warp/exit.c',
    'engine/x86/warp/float.c',
    'engine/x86/warp/flush.c',
    'engine/x86/warp/gather.c',
    'engine/x86/warp/guards.c',
    'engine/x86/warp/integer.c',
    'engine/x86/warp/recorder.c',
    'engine/x86/warp/run.c',
    'engine/x86/warp/runtime.c',
    'engine/x86/warp/scalars.c',
    'engine/x86/warp/state.c',
    'engine/x86/warp/values.c',
    'engine/x86/warp/vectors.c',
    'engine/x86/warp/versions.c',
  ), c_args: cc.get_supported_arguments('-mavx2', '-mbmi', '-mbmi2', '-mpopcnt'), dependencies: emu)

target = declare_dependency(
  link_with: [static_library('target', target_sources, c_args: small_moves, dependencies: emu),
    compilers] + handler_libraries,
  dependencies: [emu, libm],
)
