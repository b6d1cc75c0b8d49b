/* A Linux guest that maps a file, causes a warning, and then reads the mapping. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    int file = open("mapped", O_RDWR | O_CREAT, 0600);
    if (ftruncate(file, 4096) != 0)
        return 1;
    volatile char *page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, file, 0);
    syscall(9999);
    return *page;
}
