#include "tools/cuda/nvcc/commands.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool shows_commands, skips_commands;
static char *scratch_folder;

void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "rvsimt-nvcc: %s\n", g_strdup_vprintf(format, arguments));
    va_end(arguments);
    exit(EXIT_FAILURE);
}

/* ---- Files ---- */

char *sibling_command(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ?: ".");
    return g_canonicalize_filename(name, folder);
}

char *own_file(const char *name)
{
    static const char *const places[] = {"." /* in the build tree */, SDK_FROM_BINDIR};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *root = sibling_command(places[i]);
        g_autofree char *lower = g_build_filename(root, "lower", "rvsimt-lower", NULL);
        if (g_file_test(lower, G_FILE_TEST_EXISTS))
            return g_build_filename(root, name, NULL);
    }
    refuse("rvsimt's CUDA files are not in %s; move the whole prefix, or link to rvsimt-nvcc "
           "instead of copying it",
           sibling_command(SDK_FROM_BINDIR));
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch_folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

char *scratch_file(const char *name)
{
    static unsigned count;
    g_autoptr(GError) error = NULL;
    if (!scratch_folder) {
        if (!(scratch_folder = g_dir_make_tmp("rvsimt-nvcc-XXXXXX", &error)))
            refuse("%s", error->message);
        atexit(remove_scratch);
    }
    return g_strdup_printf("%s/%u-%s", scratch_folder, count++, name);
}

/* ---- Commands ---- */

static void add_until_null(Command *command, va_list words)
{
    for (char *word; (word = va_arg(words, char *));)
        g_ptr_array_add(command, word);
}

Command *command_new(const char *program, ...)
{
    Command *command = g_ptr_array_new();
    g_ptr_array_add(command, (char *)program);
    va_list words;
    va_start(words, program);
    add_until_null(command, words);
    va_end(words);
    return command;
}

void command_add(Command *command, ...)
{
    va_list words;
    va_start(words, command);
    add_until_null(command, words);
    va_end(words);
}

void command_add_all(Command *command, const GPtrArray *words)
{
    g_ptr_array_extend(command, (GPtrArray *)words, NULL, NULL);
}

void commands_configure(bool is_verbose, bool is_dry_run)
{
    shows_commands = is_verbose;
    skips_commands = is_dry_run;
}

bool commands_are_dry(void)
{
    return skips_commands;
}

static char *quoted(const char *word)
{
    return g_regex_match_simple("^[-+,./:=@\\w]+$", word, 0, 0) ? g_strdup(word)
                                                                : g_shell_quote(word);
}

void describe_toolkit(unsigned architecture)
{
    fprintf(stderr,
            "#$ TOP=%s\n#$ PATH=%s\n#$ INCLUDES=%s\n#$ LIBRARIES=%s\n#$ TARGET=-arch compute_%u\n",
            own_file("cuda"), g_getenv("PATH") ?: "",
            quoted(g_strconcat("-I", own_file("cuda/include"), NULL)),
            quoted(g_strconcat("-L", own_file("cuda/lib"), NULL)), architecture);
}

static void show(const Command *command)
{
    fputs("#$", stderr);
    for (guint i = 0; i < command->len; i++)
        fprintf(stderr, " %s", quoted(command->pdata[i]));
    fputc('\n', stderr);
}

bool command_try(Command *command, char **output, char **complaints)
{
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (shows_commands)
        show(command);
    *complaints = "";
    if (skips_commands)
        return true;
    g_ptr_array_add(command, NULL);
    const char *program = command->pdata[0];
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, output,
                      complaints, &status, &error)) {
        if (error->code == G_SPAWN_ERROR_NOENT && !strchr(program, '/'))
            refuse("%s is not on the PATH; on Debian, install %s", program,
                   g_str_equal(program, "ar") ? "binutils" : program);
        refuse("%s", error->message);
    }
    g_ptr_array_set_size(command, (gint)command->len - 1);
    if (WIFSIGNALED(status))
        *complaints =
            g_strdup_printf("%s%s: %s\n", *complaints, program, g_strsignal(WTERMSIG(status)));
    return status == 0;
}

/* ---- What rvsimt leaves out ---- */

typedef struct {
    const char *names; /* a pattern for its headers and identifiers */
    const char *what;
} Omission;

static const Omission omissions[] = {
    {"(?i)cublas", "cuBLAS"},
    {"(?i)cufft", "cuFFT"},
    {"(?i)curand", "cuRAND"},
    {"(?i)cusparse", "cuSPARSE"},
    {"(?i)cusolver", "cuSOLVER"},
    {"(?i)cudnn", "cuDNN"},
    {"nccl", "NCCL"},
    {"npp\\w*\\.h|nppi", "NPP"},
    {"nvrtc", "NVRTC"},
    {"nvml", "NVML"},
    {"nvtx|nvToolsExt", "NVTX"},
    {"cuda/", "libcu++"},
    {"mma\\.h|nvcuda|wmma", "tensor cores"},
    {"cuda_fp[46]\\.h|__nv_fp[468]", "floats of fewer than 16 bits"},
    {"cuda_\\w+_interop\\.h|cudaGraphics|cudaGL", "sharing with graphics"},
    {"cudaGraph|cudaStream\\w*Captur", "graphs"},
    {"cuda\\w*External", "external memory and semaphores"},
    {"cudaIpc", "sharing memory between processes"},
    {"cuda\\w*Mipmap|tex\\w*(Lod|Grad|gather)", "mipmaps and gathers"},
    {"cudaAccessP|cudaStream(Set|Get)?Attr", "control of the L2 cache"},
    {"cu(?!C[a-z]{3,4}f?\\b)[A-Z]|CU[a-z_]|CUDA_(SUCCESS|ERROR)", "the driver API"},
};

static void explain_omissions(const char *complaints)
{
    static const char missing[] =
        "(?:(?=.*file not found)error: \\S*'|error: \\S*(?=.*No such file)|"
        "(?:undeclared identifier|unknown type name|namespace name|no \\w+ named|undefined "
        "reference to) .|"
        "error: (?=.*(?:not declared|not name a type|not been declared|undeclared))\\W+)";
    for (size_t i = 0; i < G_N_ELEMENTS(omissions); i++) {
        g_autofree char *pattern = g_strdup_printf("%s(?:%s)", missing, omissions[i].names);
        if (g_regex_match_simple(pattern, complaints, 0, 0))
            fprintf(stderr,
                    "rvsimt-nvcc: this program uses %s, which rvsimt leaves out; see 'man "
                    "rvsimt-nvcc'\n",
                    omissions[i].what);
    }
    if (g_regex_match_simple("reference to __global__ function .* in __(global|device)__",
                             complaints, 0, 0))
        fputs("rvsimt-nvcc: this program uses launches from kernels, which rvsimt leaves out; "
              "launch from the host\n",
              stderr);
}

void show_complaints(const char *complaints, bool has_failed)
{
    fputs(complaints, stderr);
    if (!has_failed)
        return;
    g_autoptr(GRegex) colours = g_regex_new("\\e\\[[0-9;]*[mK]", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(colours, complaints, -1, 0, "", 0, NULL);
    explain_omissions(g_utf8_make_valid(plain, -1));
    exit(EXIT_FAILURE);
}

void command_run(Command *command)
{
    char *complaints;
    bool succeeded = command_try(command, NULL, &complaints);
    show_complaints(complaints, !succeeded);
}
