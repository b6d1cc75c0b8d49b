/* Writes what matches, reductions and segmented shuffles give each thread. Lanes end early or form
 * groups by a hash that test_library_header.py knows. Usage: warp_library GROUPS BLOCK_SIZE */
#include <simt.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
    uint64_t alike, wide_alike, wide_sum;
    double greatest;
    int32_t all_alike, sum, least, both, either, odd, shuffled[4];
} records[1024];

static unsigned groups;

static unsigned group_of(unsigned lane)
{
    return lane * lane / 3 % groups;
}

static void kernel(void *unused)
{
    (void)unused;
    const unsigned id = simt_thread_id();
    if (groups > 1 && id % 7 == 0)
        return;
    simt_mask members = 0;
    for (unsigned lane = 0; lane < simt_warp_size(); lane++)
        members |= (simt_mask)(group_of(lane) == group_of(simt_lane_id())) << lane;

    const int value = (int)(id * 37 % 101) - 50;
    __typeof__(&records[0]) out = &records[id];
    out->alike = simt_match_any(members, id % 5);
    out->wide_alike = simt_match_any(members, (uint64_t)(id % 3) << 40);
    out->wide_sum = simt_reduce_add(members, id * 0xf0000001ull);
    out->greatest = simt_reduce_max(members, value / 4.0);
    out->all_alike = simt_match_all(members, id / 48);
    out->sum = simt_reduce_add(members, value);
    out->least = simt_reduce_min(members, value);
    out->both = simt_reduce_and(members, id);
    out->either = simt_reduce_or(members, id);
    out->odd = simt_reduce_xor(members, value);
    out->shuffled[0] = simt_shuffle(members, id, 11, 8);
    out->shuffled[1] = simt_shuffle_up(members, id, 3, 8);
    out->shuffled[2] = simt_shuffle_down(members, id, 2, 4);
    out->shuffled[3] = simt_shuffle_xor(members, id, id % 20, 16);
}

int main(int argc, char **argv)
{
    (void)argc;
    groups = atoi(argv[1]);
    unsigned count = atoi(argv[2]);
    return simt_launch(kernel, 0, 1, count) ||
           fwrite(records, sizeof *records, count, stdout) != count;
}
