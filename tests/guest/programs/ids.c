/* ids GX GY GZ BX BY BZ: writes every id and size that each thread of such a grid sees. */
#include "cases.h"

typedef struct {
    unsigned global_id, global_size, block_id, block_size, thread_id, warp_id, warp_size, lane_id;
    simt_dim3 global_id_3d, grid_size_3d, block_id_3d, block_size_3d, thread_id_3d;
} Ids;

static Ids seen[4096];

KERNEL(record)
{
    seen[simt_global_id()] = (Ids){
        simt_global_id(),    simt_global_size(),  simt_block_id(),    simt_block_size(),
        simt_thread_id(),    simt_warp_id(),      simt_warp_size(),   simt_lane_id(),
        simt_global_id_3d(), simt_grid_size_3d(), simt_block_id_3d(), simt_block_size_3d(),
        simt_thread_id_3d(),
    };
}

int main(int argc, char **argv)
{
    if (argc == 7) {
        const simt_launch_config config = {
            .grid = {atoi(argv[1]), atoi(argv[2]), atoi(argv[3])},
            .block = {atoi(argv[4]), atoi(argv[5]), atoi(argv[6])},
        };

        assert(simt_launch_grid(record, NULL, &config) == 0);
    } else {
        record(NULL); /* on the main thread */
    }
    fwrite(seen, sizeof *seen, seen[0].global_size, stdout);
    return 0;
}
