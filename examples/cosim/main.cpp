/* Drives the bench's clock until the program ends or the two models differ. */
#include "Vbench.h"

int main(int argc, char **argv)
{
    Verilated::commandArgs(argc, argv);
    Vbench bench;
    bench.clock = 0;
    bench.eval();
    while (!bench.done && !bench.failed) {
        bench.clock = !bench.clock;
        bench.eval();
    }
    bench.final();
    return bench.failed;
}
