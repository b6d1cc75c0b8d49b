/* rvsimt-cc: runs the cross compiler with rvsimt's defaults, headers and guest runtime.
 *
 * This file settles the target and finds the folders. What gets linked when is left to gcc, under
 * the rules of sdk/simt.specs. */
#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMPILER "riscv64-unknown-elf-gcc"
#define CC_ERROR g_quark_from_static_string("rvsimt-cc")

enum { MAX_RESPONSE_DEPTH = 32 };

static const char usage[] =
    "Usage: rvsimt-cc [--rv64] [--module] [GCC OPTIONS] FILES\n"
    "Compile C, C++ and assembly for rvsimt, and link with its guest runtime.\n"
    "\n"
    "  --rv64       Build for rv64imafdc and lp64d instead of rv32imafdc and ilp32d\n"
    "  --module     Link kernels, with no main, for a host program to load and launch\n"
    "  -march=ISA   Build for another ISA; without -mabi, the ABI follows from it\n"
    "  -nostdlib    Link as plain gcc would, with no runtime: for boot-mode assembly\n"
    "  --help       Show this text\n"
    "  --version    Show the versions of rvsimt-cc and the compiler\n"
    "\n"
    "Every other option goes to " COMPILER ", after these defaults:\n"
    "  -O2 -g -fno-reorder-blocks -fno-thread-jumps -fno-section-anchors\n"
    "  -fstack-reuse=named_vars\n"
    "\n"
    "Example: rvsimt-cc kernel.c -o kernel && rvsimt kernel\n";

static const char *const default_options[] = {
    "-O2", "-g",
    /* A path list reconverges at the lowest PC, so joins must stay after their branches. */
    "-fno-reorder-blocks", "-fno-thread-jumps",
    /* --check tells variables apart by their symbols, and by their places in a frame. */
    "-fno-section-anchors", "-fstack-reuse=named_vars",
    /* In this edition the base ISA includes Zicsr and Zifencei, as rvsimt's always does. */
    "-misa-spec=2.2", "-D__rvsimt__", NULL};

typedef struct {
    bool help, version, rv64, module, no_standard_includes;
    bool may_drop_symbols; /* the link strips them, or is one for plain gcc */
    char *isa, *abi;       /* NULL until given or inferred */
    GPtrArray *for_gcc;    /* the arguments that pass through */
    GPtrArray *response_files;
    bool next_is_a_value; /* of the option before it, so it is no option itself */
} Request;

static void request_clear(Request *request)
{
    g_free(request->isa);
    g_free(request->abi);
    g_ptr_array_unref(request->for_gcc);
    g_ptr_array_unref(request->response_files);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static void replace_string(char **slot, char *value)
{
    g_free(*slot);
    *slot = value;
}

/* ---- The command line ---- */

/* Notes an option that gcc must not see as it stands. False for any other. */
static bool take_own_option(Request *request, const char *argument)
{
    if (g_str_equal(argument, "--help"))
        request->help = true;
    else if (g_str_equal(argument, "--version"))
        request->version = true;
    else if (g_str_equal(argument, "--rv64"))
        request->rv64 = true;
    else if (g_str_equal(argument, "--module"))
        request->module = true;
    else if (g_str_has_prefix(argument, "-march="))
        replace_string(&request->isa, g_strdup(strchr(argument, '=') + 1));
    else if (g_str_has_prefix(argument, "-mabi="))
        replace_string(&request->abi, g_strdup(strchr(argument, '=') + 1));
    else
        return false;
    return true;
}

static void take_argument(Request *request, const char *argument)
{
    static const char *const forwarding[] = {"-Xassembler", "-Xlinker", "-Xpreprocessor", NULL};

    if (!request->next_is_a_value && take_own_option(request, argument))
        return;
    request->next_is_a_value = !request->next_is_a_value && g_strv_contains(forwarding, argument);
    request->no_standard_includes |= g_str_equal(argument, "-nostdinc");
    request->may_drop_symbols |= g_regex_match_simple(
        "^(-Wl,(.*,)?)?(-s|--?strip-all|--?oformat(=.*)?|-nostdlib)(,|$)", argument, 0, 0);
    g_ptr_array_add(request->for_gcc, g_strdup(argument));
}

/* Splits as gcc does, which is not as a shell does: only quotes and backslashes are special. */
static GStrv split_response_file(const char *text)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    while (*(text += strspn(text, " \t\r\n\f\v"))) {
        g_autoptr(GString) word = g_string_new(NULL);

        for (char quote = 0; *text && (quote || !g_ascii_isspace(*text)); text++) {
            if (*text == '\\' && text[1])
                g_string_append_c(word, *++text);
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                g_string_append_c(word, *text);
        }
        g_strv_builder_add(words, word->str);
    }
    return g_strv_builder_end(words);
}

/* Like gcc, takes an @FILE that cannot be read for an ordinary argument. */
static bool take_arguments(Request *request, char **arguments, int depth, GError **error)
{
    for (; *arguments; arguments++) {
        g_autofree char *text = NULL;

        if (**arguments != '@' || !g_file_get_contents(*arguments + 1, &text, NULL, NULL)) {
            take_argument(request, *arguments);
            continue;
        }
        if (depth == MAX_RESPONSE_DEPTH) {
            g_set_error(error, CC_ERROR, 0, "%s includes itself", *arguments);
            return false;
        }

        g_auto(GStrv) words = split_response_file(text);
        g_ptr_array_add(request->response_files, g_strdup(*arguments + 1));
        if (!take_arguments(request, words, depth + 1, error))
            return false;
    }
    return true;
}

/* ---- Outputs. gcc protects only its sources, only from -o, and not under another link. ---- */

/* The value, joined or separate, if the argument at `index` is one of `options`; else NULL. */
static const char *value_of(const GPtrArray *arguments, guint index, const char *const *options)
{
    const char *argument = arguments->pdata[index];

    for (; *options; options++) {
        if (g_str_equal(argument, *options))
            return index + 1 < arguments->len ? arguments->pdata[index + 1] : NULL;
        if (g_str_has_prefix(argument, *options))
            return argument + strlen(*options);
    }
    return NULL;
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;

    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Other words may name the output rightly, as in -MT main.o -o main.o. */
static GPtrArray *find_inputs(const Request *request)
{
    static const char *const reading[] = {"-T", "-include", "-imacros", NULL};
    GPtrArray *inputs = g_ptr_array_new();
    const char *previous = "";

    g_ptr_array_extend(inputs, request->response_files, NULL, NULL);
    for (guint i = 0; i < request->for_gcc->len; previous = request->for_gcc->pdata[i++]) {
        const char *argument = request->for_gcc->pdata[i];
        const char *value = value_of(request->for_gcc, i, reading);

        if (value)
            g_ptr_array_add(inputs, (char *)value);
        else if (g_regex_match_simple("\\.(c|cc|cpp|S)$", argument, 0, 0) &&
                 !g_regex_match_simple("^-(o|M[FQT])$", previous, 0, 0))
            g_ptr_array_add(inputs, (char *)argument);
    }
    return inputs;
}

static bool check_outputs(const Request *request, GError **error)
{
    static const char *const writing[] = {"-o", "-MF", NULL};
    g_autoptr(GPtrArray) inputs = find_inputs(request);

    for (guint i = 0; i < request->for_gcc->len; i++) {
        const char *output = value_of(request->for_gcc, i, writing);

        for (guint input = 0; output && input < inputs->len; input++) {
            if (is_same_file(output, inputs->pdata[input])) {
                g_set_error(error, CC_ERROR, 0,
                            "the output '%s' would overwrite the input '%s'; name another file",
                            output, (char *)inputs->pdata[input]);
                return false;
            }
        }
    }
    return true;
}

/* ---- The target ---- */

/* Runs the compiler on `arguments`. Gives what it printed, or NULL if it failed. */
static char *ask_compiler(const char *const *arguments)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *output = NULL;
    int status;

    g_strv_builder_add(builder, COMPILER);
    while (*arguments)
        g_strv_builder_add(builder, *arguments++);

    g_auto(GStrv) command = g_strv_builder_end(builder);
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                      NULL, &output, NULL, &status, NULL) ||
        status != 0)
        return NULL;
    return g_strchomp(g_steal_pointer(&output));
}

/* Whether an ISA string such as rv32imac_zba or rv64i2p1_m2p0 has a single-letter extension. */
static bool has_extension(const char *isa, char letter)
{
    const char *letters = isa + strlen("rv32");
    size_t count = strcspn(letters, "zsx"); /* where the long names begin */

    return memchr(letters, letter, count) || (letters[0] == 'g' && strchr("imafd", letter));
}

static char *abi_for(const char *isa)
{
    const char *integers = g_str_has_prefix(isa, "rv64") ? "lp64" : "ilp32";
    const char *suffix = has_extension(isa, 'e')   ? "e"
                         : has_extension(isa, 'd') ? "d"
                         : has_extension(isa, 'f') ? "f"
                                                   : "";

    return g_strconcat(integers, suffix, NULL);
}

/* rvsimt has Zicond but binutils 2.40 does not, and gcc 12 would never emit it. */
static void drop_unknown_zicond(Request *request)
{
    g_autoptr(GRegex) zicond = g_regex_new("_?zicond[0-9p]*", 0, 0, NULL);
    g_autofree char *march = g_strconcat("-march=", request->isa, NULL);
    g_autofree char *mabi = g_strconcat("-mabi=", request->abi, NULL);
    g_autofree char *accepted = ask_compiler((const char *[]){
        march, mabi, "-c", "-x", "assembler", "/dev/null", "-o", "/dev/null", NULL});

    if (!accepted)
        replace_string(&request->isa,
                       g_regex_replace_literal(zicond, request->isa, -1, 0, "", 0, NULL));
}

static bool settle_target(Request *request, GError **error)
{
    bool rv64 = request->rv64 || (request->abi && g_str_has_prefix(request->abi, "lp64"));

    if (!request->isa)
        request->isa = g_strdup(rv64 ? "rv64imafdc" : "rv32imafdc");
    if (!g_str_has_prefix(request->isa, "rv32") && !g_str_has_prefix(request->isa, "rv64")) {
        g_set_error(error, CC_ERROR, 0,
                    "-march=%s: an ISA starts with rv32 or rv64, as in rv32imac", request->isa);
        return false;
    }
    if (!request->abi)
        request->abi = abi_for(request->isa);
    if (strstr(request->isa, "zicond"))
        drop_unknown_zicond(request);
    return true;
}

/* The -march whose libraries serve the target. Given any extension beyond these letters, or more
 * floating point than the ABI passes in registers, gcc silently picks the RV64 libraries. */
static char *library_march(const Request *request)
{
    GString *march = g_string_new("-march=");
    const char *letters = g_str_has_suffix(request->abi, "d")   ? "iemafdc"
                          : g_str_has_suffix(request->abi, "f") ? "iemafc"
                                                                : "iemac";

    g_string_append_len(march, request->isa, strlen("rv32"));
    for (; *letters; letters++)
        if (has_extension(request->isa, *letters))
            g_string_append_c(march, *letters);
    return g_string_free(march, false);
}

/* ---- The installation ---- */

static bool check_toolchain(GError **error)
{
    g_autofree char *compiler = g_find_program_in_path(COMPILER);

    if (!compiler) {
        g_set_error(error, CC_ERROR, 0,
                    COMPILER " is not on the PATH; on Debian, install gcc-riscv64-unknown-elf");
        return false;
    }
    if (!g_file_test(PICOLIBC_DIR "/include/picolibc.h", G_FILE_TEST_EXISTS)) {
        g_set_error(error, CC_ERROR, 0,
                    "picolibc is not in %s; on Debian, install picolibc-riscv64-unknown-elf",
                    PICOLIBC_DIR);
        return false;
    }
    return true;
}

static char *find_sdk(GError **error)
{
    static const char *const places[] = {"sdk" /* in the build tree */, SDK_FROM_BINDIR};
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);

    if (!self)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(self);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *sdk = g_canonicalize_filename(places[i], folder);
        g_autofree char *specs = g_build_filename(sdk, "simt.specs", NULL);

        if (g_file_test(specs, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&sdk);
    }
    g_set_error(error, CC_ERROR, 0,
                "the guest runtime is not in %s/%s; move the whole prefix, or link to rvsimt-cc "
                "instead of copying it",
                folder, SDK_FROM_BINDIR);
    return NULL;
}

/* ---- The compiler's command line ---- */

static G_GNUC_PRINTF(2, 3) void add(GPtrArray *command, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(command, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* If gcc rejects the target here, it says why when it is run for real. */
static void add_library_folders(GPtrArray *command, const Request *request)
{
    g_autofree char *march = library_march(request);
    g_autofree char *mabi = g_strconcat("-mabi=", request->abi, NULL);
    g_autofree char *variant =
        ask_compiler((const char *[]){march, mabi, "-print-multi-directory", NULL});
    g_autofree char *libgcc =
        ask_compiler((const char *[]){march, mabi, "-print-libgcc-file-name", NULL});

    if (variant && libgcc) {
        g_autofree char *libgcc_folder = g_path_get_dirname(libgcc);

        add(command, "-L%s/lib/%s", PICOLIBC_DIR, variant);
        add(command, "-L%s", libgcc_folder);
    }
}

/* The loader moves a module by its relocations. It is linked beyond the reach of c.lui, which could
 * not hold the new address, and without an entry point, which leaves the start-up code out. */
static void add_module_options(GPtrArray *command, const char *sdk)
{
    add(command, "-T%s/simt.ld", sdk);
    add(command, "-T%s/module.ld", sdk);
    add(command, "-Wl,--emit-relocs,--entry=0,-Ttext-segment=0x100000");
}

/* The user's options follow ours, and the user's folders precede ours: either way they win. */
static GPtrArray *build_command(const Request *request, const char *sdk)
{
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);

    add(command, COMPILER);
    add(command, "--specs=%s/simt.specs", sdk);
    add(command, "-B%s/", sdk);
    add(command, "-march=%s", request->isa);
    add(command, "-mabi=%s", request->abi);
    for (const char *const *option = default_options; *option; option++)
        add(command, "%s", *option);
    if (request->module)
        add_module_options(command, sdk);
    else if (!request->may_drop_symbols) /* these tell --check which variable an address is for */
        add(command, "--specs=%s/relocations.specs", sdk);
    for (unsigned i = 0; i < request->for_gcc->len; i++)
        add(command, "%s", (char *)request->for_gcc->pdata[i]);
    if (!request->no_standard_includes) {
        add(command, "-isystem%s/include", sdk);
        add(command, "-isystem%s/include", PICOLIBC_DIR);
    }
    add_library_folders(command, request);
    g_ptr_array_add(command, NULL);
    return command;
}

/* Returns only on failure. */
static void run_compiler(Request *request, GError **error)
{
    g_autofree char *sdk = find_sdk(error);

    if (!sdk || !check_toolchain(error) || !check_outputs(request, error) ||
        !settle_target(request, error))
        return;

    g_autoptr(GPtrArray) command = build_command(request, sdk);
    execvp(COMPILER, (char **)command->pdata);
    g_set_error(error, CC_ERROR, 0, "cannot run " COMPILER ": %s", g_strerror(errno));
}

/* Build systems tell compilers apart by this text, so gcc's own follows. */
static void print_version(void)
{
    g_autofree char *compiler = ask_compiler((const char *[]){"--version", NULL});

    printf("rvsimt-cc %s\n", RVSIMT_VERSION);
    if (compiler)
        puts(compiler);
}

int main(int argc, char **argv)
{
    g_auto(Request) request = {.for_gcc = g_ptr_array_new_with_free_func(g_free),
                               .response_files = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GError) error = NULL;

    if (argc < 2) {
        g_set_error(&error, CC_ERROR, 0, "no input files; try rvsimt-cc --help");
    } else if (take_arguments(&request, argv + 1, 0, &error)) {
        if (request.help)
            fputs(usage, stdout);
        else if (request.version)
            print_version();
        else
            run_compiler(&request, &error);
    }
    if (error)
        fprintf(stderr, "rvsimt-cc: %s\n", error->message);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
