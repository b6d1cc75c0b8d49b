/* The functions that the bench imports through DPI. They run one warp of librvsimt. */
#include <rvsimt.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "Vbench__Dpi.h"

static rvsimt_machine *machine;
static rvsimt_commit commit; /* of the last step */

static void fail(const char *message)
{
    std::fprintf(stderr, "golden model: %s\n", message);
    std::exit(2);
}

static void check(rvsimt_status status)
{
    if (status != RVSIMT_OK)
        fail(rvsimt_error_message());
}

/* Returns the entry point. */
int golden_start(const char *path, int lanes)
{
    std::string width = "--lanes=" + std::to_string(lanes);
    const char *options[] = {"--warps=1", width.c_str(), "--reconverge=min-pc", "--no-yield", NULL};
    rvsimt_config config = {};
    config.size = sizeof config;
    config.options = options;
    check(rvsimt_create(&config, &machine));

    rvsimt_file file = {};
    file.size = sizeof file;
    file.path = path;
    check(rvsimt_load_program(machine, &file, NULL, NULL));

    rvsimt_warp_info warp = {};
    warp.size = sizeof warp;
    check(rvsimt_inspect_warp(machine, 0, &warp));
    return (int)warp.pc;
}

int golden_read(int address)
{
    int word;
    return rvsimt_read(machine, (uint32_t)address, &word, sizeof word) == RVSIMT_OK ? word : 0;
}

/* Returns whether there was an instruction left to issue. */
svBit golden_step(int *pc, int *insn, int *lanes)
{
    rvsimt_stop stop = {};
    stop.size = sizeof stop;
    commit.size = sizeof commit;
    check(rvsimt_step(machine, 0, &commit, &stop));
    if (stop.state == RVSIMT_FAULTED || stop.state == RVSIMT_STUCK)
        fail(stop.message);
    *pc = (int)commit.pc;
    *insn = (int)commit.encoding;
    *lanes = (int)commit.lanes;
    return commit.lanes != 0;
}

/* The integer register that a lane has written, or 0. */
void golden_result(int lane, int *rd, int *value)
{
    *rd = *value = 0;
    for (uint32_t i = 0; i < commit.write_count; i++) {
        const rvsimt_register_write *write = &commit.writes[i];
        if (write->number <= RVSIMT_X(31) && (write->lanes >> lane & 1)) {
            *rd = (int)write->number;
            *value = (int)write->values[lane];
        }
    }
}

void golden_store(int lane, int *size, int *address, int *value)
{
    *size = *address = *value = 0;
    if (commit.storing >> lane & 1) {
        *size = (int)commit.access_size;
        *address = (int)commit.addresses[lane];
        *value = (int)commit.stored[lane];
    }
}
