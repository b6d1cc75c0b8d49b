/* Works on files in the current folder and prints what it sees. Built for the host, it must print
 * the same. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHOW(expression) printf("%s = %lld\n", #expression, (long long)(expression))
#define FAILS(call, error)                                                                         \
    printf("%s with %s = %d\n", #call, #error, (errno = 0, (call)) && errno == error)

static char text[64];

static void show_file(const char *path)
{
    FILE *file = fopen(path, "r");

    while (fgets(text, 8, file))
        printf("[%s]", text);
    SHOW(feof(file) && !ferror(file) && fclose(file) == 0);
}

static void write_and_append(void)
{
    FILE *file = fopen("a.txt", "w");

    SHOW(fprintf(file, "%d apples\n%s", 12, "no newline"));
    SHOW(ftell(file));
    SHOW(fgetc(file) == EOF && fclose(file) == 0);
    show_file("a.txt");

    file = fopen("a.txt", "a");
    SHOW(ftell(file));
    rewind(file);
    fputs(", more", file);
    SHOW(ftell(file));
    SHOW(fflush(NULL));
    show_file("a.txt");
    fclose(file);
}

static void read_and_seek(void)
{
    FILE *file = fopen("a.txt", "r+");
    fpos_t position;
    int number;

    SHOW(fscanf(file, "%d", &number) == 1 ? number : -1);
    SHOW(ftell(file));
    SHOW(fgetpos(file, &position));
    SHOW(fread(text, 2, 2, file) == 2 && memcmp(text, " app", 4) == 0);
    SHOW(fseek(file, 1, SEEK_CUR) == 0 ? fgetc(file) : -1);
    SHOW(ungetc('E', file) == 'E' ? ftell(file) : -1);
    SHOW(fgetc(file));
    SHOW(fsetpos(file, &position) == 0 ? fputs("_A", file) >= 0 : -1);
    SHOW(fseek(file, -3, SEEK_END) == 0 ? fread(text, 2, 9, file) : 99);
    SHOW(feof(file) != 0);
    FAILS(fseek(file, -1, SEEK_SET) == -1, EINVAL);
    fclose(file);
    show_file("a.txt");
}

/* Pieces smaller and larger than a stream's buffer. */
static void move_in_bulk(void)
{
    static unsigned char out[40000], in[sizeof out];
    FILE *file = tmpfile();
    size_t done = 0;

    for (size_t i = 0; i < sizeof out; i++)
        out[i] = i * 7 + i / 251;
    for (size_t piece = 1; done + piece < sizeof out; piece *= 3)
        done += fwrite(out + done, 1, piece, file);
    SHOW(done);
    rewind(file);
    SHOW(fread(in, 1, 5, file) + fread(in + 5, 1, sizeof in - 5, file));
    SHOW(memcmp(in, out, done));
    fclose(file);
}

static void change_buffering(void)
{
    FILE *file = fopen("b.txt", "w");
    struct stat status;

    SHOW(setvbuf(file, NULL, _IOLBF, 100));
    fputs("one\n", file);
    fputs("two", file);
    SHOW(fstat(fileno(file), &status) == 0 ? status.st_size : -1);
    SHOW(freopen("c.txt", "w", file) == file && setvbuf(file, NULL, _IONBF, 0) == 0);
    fputc('x', file);
    show_file("b.txt");
    show_file("c.txt");
    fclose(file);
}

static void use_descriptors(void)
{
    int fd = open("d.bin", O_RDWR | O_CREAT | O_EXCL, 0600);
    struct stat status;

    SHOW(write(fd, "0123456789", 10));
    SHOW(lseek(fd, -4, SEEK_END));
    SHOW(read(fd, text, sizeof text) == 4 ? text[0] : -1);
    SHOW(isatty(fd));
    SHOW(close(fd));
    SHOW(stat("d.bin", &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1);
    SHOW(status.st_mode & 0777);
    SHOW(status.st_mtime > 1000000000);

    FILE *file = fdopen(open("d.bin", O_WRONLY | O_TRUNC), "w");
    SHOW(fputs("short", file) >= 0 && fclose(file) == 0);
    show_file("d.bin");
    SHOW(fileno(stdin) + 10 * fileno(stdout) + 100 * fileno(stderr));
}

static void use_folders(void)
{
    struct stat status;

    SHOW(mkdir("folder", 0700));
    SHOW(stat("folder", &status) == 0 && S_ISDIR(status.st_mode));
    SHOW(rename("d.bin", "folder/e.bin"));
    FAILS(rmdir("folder") == -1, ENOTEMPTY);
    SHOW(remove("folder/e.bin"));
    SHOW(remove("folder"));
    FAILS(stat("folder", &status) == -1, ENOENT);
}

static void meet_errors(void)
{
    char long_name[300] = {0};

    memset(long_name, 'n', sizeof long_name - 1);
    FAILS(!fopen("missing", "r"), ENOENT);
    FAILS(!fopen("a.txt", "wx"), EEXIST);
    FAILS(!fopen("a.txt", "?"), EINVAL);
    FAILS(!fopen(".", "w"), EISDIR);
    FAILS(!fopen(long_name, "w"), ENAMETOOLONG);
    FAILS(open("a.txt", O_RDONLY | O_DIRECTORY) == -1, ENOTDIR);
    FAILS(close(77) == -1, EBADF);

    FILE *file = fopen(".", "r");
    FAILS(fgetc(file) == EOF && ferror(file) && !feof(file), EISDIR);
    FAILS(fwrite("x", 1, 1, file) == 0, EBADF);
    fclose(file);

    file = fopen("/dev/full", "w");
    FAILS(fputs("x", file) >= 0 && fflush(file) == EOF && ferror(file), ENOSPC);
    FAILS(fputs("x", file) >= 0 && fclose(file) == EOF, ENOSPC);
}

static void use_memory_stream(void)
{
    char source[] = "ab\ncd";
    FILE *file = fmemopen(source, strlen(source), "r");

    SHOW(fgets(text, sizeof text, file) ? strlen(text) : 0);
    SHOW(fread(text, 1, 2, file) == 2 ? text[1] : -1);
    fclose(file);
}

int main(void)
{
    write_and_append();
    read_and_seek();
    move_in_bulk();
    change_buffering();
    use_descriptors();
    use_folders();
    meet_errors();
    use_memory_stream();
    return 0;
}
