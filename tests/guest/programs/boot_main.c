/* A hosted program started in boot mode, where every thread runs main. */
#include <simt.h>
#include <stdio.h>

static int constructed;
static _Thread_local unsigned own = 100;

static __attribute__((constructor)) void construct(void)
{
    constructed++;
}

static __attribute__((destructor)) void destruct(void)
{
    puts("destructor");
}

int main(int argc, char **argv)
{
    own += simt_global_id();
    simt_barrier();
    printf("%u %d %d\n", own, constructed, argc + (argv[0] != NULL));
    return simt_global_id() < 5 ? 0 : simt_global_id();
}
