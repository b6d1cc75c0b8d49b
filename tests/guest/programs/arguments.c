/* Prints its arguments and one variable of its environment. */
#include <stdio.h>
#include <stdlib.h>

extern char **environ;

int main(int argc, char **argv, char **envp)
{
    for (int i = 1; i < argc; i++)
        printf("<%s>", argv[i]);
    printf("%s", getenv("GREETING") ? getenv("GREETING") : "");
    return argv[argc] != NULL || envp != environ;
}
