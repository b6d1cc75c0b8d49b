/* A thread's frames, through inlined calls, shared libraries and signal handlers. */
#include "emu/debuginfo/state.h"

/* Whether a frame belongs to the C library or the runtime. Without DWARF only its name can tell, so
 * any that begins with two underscores counts: C reserves those for the implementation. */
static bool is_library(const SourcePlace *place, const char *function)
{
    static const char *const names[] = {"abort", "raise", "__assert_func", NULL};
    return place->library || g_strv_contains(names, function) ||
           g_str_has_prefix(function, place->file ? RUNTIME_PREFIX : "__");
}

static const char *frame_function(DebugInfo *info, const SourcePlace *place,
                                  const FrameState *state)
{
    const char *lambda = info_describe_lambda(info, place);
    if (lambda)
        return lambda;
    if (place->function)
        return info_printable(info, "%s", place->function);
    if (info_find_symbol(info, frame_site(state)))
        return debuginfo_function(info, frame_site(state));
    return info_format_address(info, state->pc);
}

/* Appends the function of one stack frame, after those that are inlined into it. */
static void append_frames(DebugInfo *info, const FrameState *state, GArray *frames)
{
    SourcePlace places[MAX_SOURCE_PLACES];
    unsigned count = info_find_places(info, frame_site(state), places);
    for (unsigned index = 0; index < count; index++) {
        const SourcePlace *place = &places[index];
        Frame frame = {
            .pc = state->pc,
            .function = frame_function(info, place, state),
            .location = info_format_location(info, place, frame_site(state), state->pc),
            .inlined = index + 1 < count,
        };
        frame.library = is_library(place, frame.function);
        frame.has_line = place->file != NULL;
        g_array_append_val(frames, frame);
    }
}

/* Debian's static glibc has no line tables, and many of its names look like a user's. So a frame
 * without a line counts as the library's if one of its callers has a line. */
static void mark_glibc(GArray *frames)
{
    bool line_seen = false;
    for (guint index = frames->len; index-- > 0;) {
        Frame *frame = &g_array_index(frames, Frame, index);
        frame->library |= line_seen && !frame->has_line;
        line_seen |= frame->has_line;
    }
}

static bool ends_in_main(const GArray *frames)
{
    return g_str_equal(g_array_index(frames, Frame, frames->len - 1).function, "main");
}

/* Moves *own to the caller's program as well. */
static bool step_to_caller(DebugInfo *info, ProgramInfo **own, const Memory *memory,
                           FrameState *state)
{
    if (!unwinder_step((*own)->unwinder, memory, state))
        return false;
    if ((*own)->program->kind == PROGRAM_LINUX)
        unwinder_leave_handler(memory, state);
    *own = info_program_at(info, frame_site(state));
    info_need_dwarf(info, *own);
    return program_holds_code((*own)->program, frame_site(state));
}

GArray *debuginfo_backtrace(DebugInfo *info, const Memory *memory, GuestAddr pc,
                            const uint64_t registers[UNWIND_REGISTERS], unsigned max_frames)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    ProgramInfo *own = info_program_at(info, pc);
    if (!own)
        return frames;
    if (!program_spans(own->program, pc)) /* after a wild jump, only the caller is known */
        own =
            info_program_at(info, registers[REGISTER_RA] & UINT64_MAX >> (64 - own->program->xlen));
    info_need_dwarf(info, own);
    FrameState state = {.pc = pc, .known = UINT32_MAX};
    for (unsigned number = 0; number < UNWIND_REGISTERS; number++)
        state.registers[number] = registers[number] & UINT64_MAX >> (64 - own->program->xlen);

    do {
        append_frames(info, &state, frames);
    } while (frames->len < max_frames && !ends_in_main(frames) &&
             step_to_caller(info, &own, memory, &state));
    if (own->program->kind == PROGRAM_LINUX)
        mark_glibc(frames);
    return g_array_set_size(frames, MIN(frames->len, max_frames));
}
