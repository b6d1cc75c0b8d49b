/* `shared_file PATH ROLE`: two processes take turns through a file that both have mapped. */
#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    atomic_int *turn =
        mmap(NULL, sizeof *turn, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[1], O_RDWR), 0);
    int is_second = argc > 2 && strcmp(argv[2], "second") == 0;
    for (int mine = is_second; mine < 6; mine += 2) {
        for (int seen; (seen = *turn) != mine;)
            syscall(SYS_futex, turn, FUTEX_WAIT, seen, NULL);
        usleep(10000);
        ++*turn;
        syscall(SYS_futex, turn, FUTEX_WAKE, 1);
    }
}
