/* Reads lines of a format, a tab and an input, and prints what scanf makes of each. It also builds
 * for the host, whose C library gives the right answers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

ssize_t getdelim(char **line, size_t *capacity, int delimiter, FILE *file);

typedef union {
    unsigned char bytes[32];
    long long integer;
    long double real;
    char *text;
} Target;

static void show(const Target *target, const char *format)
{
    if (strstr(format, "%m") && target->text) {
        printf(" <%s>", target->text);
        free(target->text);
    } else if (strstr(format, "%Lf")) {
        printf(" %.17g", (double)target->real);
    } else {
        putchar(' ');
        for (size_t i = 0; i < sizeof target->bytes; i++)
            printf("%02x", target->bytes[i]);
    }
}

static void scan(const char *format, const char *input, FILE *file)
{
    Target first = {{0}}, second = {{0}};
    int result =
        file ? fscanf(file, format, &first, &second) : sscanf(input, format, &first, &second);

    printf("%d", result);
    show(&first, format);
    show(&second, format);
    if (file) {
        printf(" at %ld, end %d, rest <", ftell(file), !!feof(file));
        ungetc('*', file);
        for (int character; (character = fgetc(file)) != EOF;)
            putchar(character);
        putchar('>');
    }
    putchar('\n');
}

int main(void)
{
    char *line = NULL, memory[256];
    size_t capacity = 0;

    for (ssize_t length; (length = getdelim(&line, &capacity, '\n', stdin)) > 0;) {
        char *input = strchr(line, '\t');

        if (line[length - 1] == '\n')
            line[length - 1] = '\0';
        *input++ = '\0';
        scan(line, input, NULL);

        FILE *files[] = {tmpfile(), fmemopen(memory, sizeof memory, "w+")};
        for (int i = 0; i < 2; i++) {
            fputs(input, files[i]);
            rewind(files[i]);
            scan(line, input, files[i]);
            fclose(files[i]);
        }
    }
    free(line);
}
