#include "tools/cuda/nvcc/request.h"

#include "tools/cuda/nvcc/commands.h"

enum { MAX_FILE_DEPTH = 32, OLDEST_ARCHITECTURE = 60, NEWEST_ARCHITECTURE = 80 };

typedef struct Option Option;
typedef void Handler(Request *request, const Option *option, const char *value);

struct Option {
    const char *names; /* with spaces between; one dash may stand for two */
    bool has_value;
    Handler *handle; /* NULL if it makes no difference here */
    size_t argument; /* for the handler */
    const char *text;
};

static void read_words(Request *request, char **words);

static void *member(Request *request, const Option *option)
{
    return (char *)request + option->argument;
}

static void add_input(Request *request, char *text, bool is_option)
{
    g_array_append_vals(request->inputs, &(Input){text, .is_option = is_option}, 1);
}

/* nvcc splits at commas that are not quoted, and its shell then splits at spaces. */
static GStrv split_list(const char *list)
{
    g_autoptr(GRegex) commas =
        g_regex_new("(?:\"[^\"]*\"|'[^']*'|\\\\.|-Wl,\\S*)(*SKIP)(*FAIL)|,", 0, 0, NULL);
    g_autofree char *spaced = g_regex_replace_literal(commas, list, -1, 0, " ", 0, NULL);
    GStrv words = NULL;
    g_shell_parse_argv(spaced, NULL, &words, NULL);
    return words ?: g_strsplit(g_strstrip(spaced), " ", 1);
}

/* ---- Handlers ---- */

static void set_flag(Request *request, const Option *option, const char *value)
{
    *(bool *)member(request, option) = !value || g_str_equal(value, option->text);
}

static void set_text(Request *request, const Option *option, const char *value)
{
    *(const char **)member(request, option) = g_strdup(value);
}

static void set_goal(Request *request, const Option *option, const char *value G_GNUC_UNUSED)
{
    if (request->goal != GOAL_TEXT)
        request->goal = (Goal)option->argument;
    if (option->text)
        g_ptr_array_add(request->dependencies, (char *)option->text);
}

static void compile_relocatable(Request *request, const Option *option, const char *value)
{
    request->is_relocatable = true;
    set_goal(request, option, value);
}

/* Hands the option on as gcc and clang spell it. */
static void pass_on(Request *request, const Option *option, const char *value)
{
    g_ptr_array_add(*(GPtrArray **)member(request, option), g_strconcat(option->text, value, NULL));
}

static void pass_on_list(Request *request, const Option *option, const char *value)
{
    g_auto(GStrv) items = g_strsplit(value, ",", 0);
    for (GStrv item = items; *item; item++)
        pass_on(request, option, *item);
}

static void pass_on_words(Request *request, const Option *option, const char *value)
{
    g_auto(GStrv) words = split_list(value);
    for (GStrv word = words; *word; word++) {
        bool is_common = option->argument == offsetof(Request, host) &&
                         g_regex_match_simple("^-[DUI].", *word, 0, 0);
        g_ptr_array_add(is_common ? request->common : *(GPtrArray **)member(request, option),
                        g_strdup(*word));
    }
}

static void pass_to_linker(Request *request, const Option *option G_GNUC_UNUSED, const char *value)
{
    g_auto(GStrv) words = split_list(value);
    for (GStrv word = words; *word; word++)
        add_input(request, g_strconcat("-Wl,", *word, NULL), true);
}

/* Many programs link NVIDIA's libraries without using them. A use fails by itself, with a message.
 */
static void add_libraries(Request *request, const Option *option, const char *value)
{
    static const char nvidias[] = "^(cu(da|dart|dadevrt|libos|blas|blasLt|fft|rand|sparse|solver|"
                                  "dnn)|nvrtc|nvToolsExt)(_static)?$";
    g_auto(GStrv) items = g_strsplit(value, ",", 0);
    for (GStrv item = items; *item; item++) {
        if (g_str_equal(option->text, "-L") || !g_regex_match_simple(nvidias, *item, 0, 0))
            add_input(request, g_strconcat(option->text, *item, NULL), true);
    }
}

static void set_language(Request *request, const Option *option G_GNUC_UNUSED, const char *value)
{
    request->language = g_str_equal(value, "cu")    ? SOURCE_CUDA
                        : g_str_equal(value, "c")   ? SOURCE_C
                        : g_str_equal(value, "c++") ? SOURCE_CXX
                                                    : SOURCE_NONE;
    if (!request->language)
        refuse("-x takes c, c++ or cu, not '%s'", value);
}

/* Like a GPU, it takes the newest that it can run. */
static void note_architecture(Request *request, const Option *option G_GNUC_UNUSED,
                              const char *value)
{
    static const unsigned known[] = {OLDEST_ARCHITECTURE, 61, 62, 70, 72, 75, NEWEST_ARCHITECTURE};
    const char *digits = strpbrk(value, "0123456789");
    uint64_t asked = digits ? g_ascii_strtoull(digits, NULL, 10) : NEWEST_ARCHITECTURE;
    for (size_t i = 0; i < G_N_ELEMENTS(known) && (i == 0 || known[i] <= asked); i++)
        request->architecture = MAX(request->architecture, known[i]);
}

static void read_file(Request *request, const Option *option G_GNUC_UNUSED, const char *path)
{
    static int depth;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    g_auto(GStrv) words = NULL;
    if (++depth > MAX_FILE_DEPTH)
        refuse("the options file '%s' includes itself", path);
    if (g_file_get_contents(path, &text, NULL, &error) &&
        g_shell_parse_argv(g_strdelimit(text, "\r", ' ') +
                               (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0),
                           NULL, &words, &error))
        read_words(request, words);
    else if (!g_error_matches(error, G_SHELL_ERROR, G_SHELL_ERROR_EMPTY_STRING))
        refuse("options file '%s': %s", path, error->message);
    depth--;
}

static void refuse_output(Request *request G_GNUC_UNUSED, const Option *option,
                          const char *value G_GNUC_UNUSED)
{
    refuse("rvsimt makes no PTX, cubin or fatbin, and has no driver API to load one; use -c in "
           "place of -%.*s",
           (int)strcspn(option->names, " "), option->names);
}

#define AT(name) offsetof(Request, name)

static const Option options[] = {
    {"o output-file", true, set_text, AT(output), NULL},
    {"odir output-directory", true, set_text, AT(output_folder), NULL},
    {"ccbin compiler-bindir", true, set_text, AT(host_compiler), NULL},
    {"std", true, set_text, AT(standard), NULL},
    {"x", true, set_language, 0, NULL},
    {"optf options-file", true, read_file, 0, NULL},
    {"arch gpu-architecture gencode generate-code", true, note_architecture, 0, NULL},

    {"c compile dw device-w", false, set_goal, GOAL_OBJECTS, NULL},
    {"dc device-c", false, compile_relocatable, GOAL_OBJECTS, NULL},
    {"dlink device-link", false, set_goal, GOAL_DEVICE_LINK, NULL},
    {"lib", false, set_goal, GOAL_ARCHIVE, NULL},
    {"run", false, set_goal, GOAL_RUN, NULL},
    {"E preprocess", false, set_goal, GOAL_TEXT, "-E"},
    {"M generate-dependencies", false, set_goal, GOAL_TEXT, "-M"},
    {"MM generate-nonsystem-dependencies", false, set_goal, GOAL_TEXT, "-MM"},
    {"ptx", false, refuse_output, 0, NULL},
    {"cubin", false, refuse_output, 0, NULL},
    {"fatbin", false, refuse_output, 0, NULL},

    {"rdc relocatable-device-code", true, set_flag, AT(is_relocatable), "true"},
    {"fmad", true, set_flag, AT(avoids_fusing), "false"},
    {"G device-debug", false, set_flag, AT(debugs_device), NULL},
    {"g debug", false, set_flag, AT(debugs_host), NULL},
    {"v verbose", false, set_flag, AT(is_verbose), NULL},
    {"dryrun", false, set_flag, AT(is_dry_run), NULL},
    {"h help", false, set_flag, AT(wants_help), NULL},
    {"V version", false, set_flag, AT(wants_version), NULL},

    {"D define-macro", true, pass_on, AT(common), "-D"},
    {"U undefine-macro", true, pass_on_list, AT(common), "-U"},
    {"I include-path", true, pass_on_list, AT(common), "-I"},
    {"isystem system-include", true, pass_on_list, AT(common), "-isystem"},
    {"include pre-include", true, pass_on_list, AT(common), "--include="},
    {"w disable-warnings", false, pass_on, AT(common), "-w"},
    {"O optimize", true, pass_on, AT(host), "-O"},
    {"pg profile", false, pass_on, AT(host), "-pg"},
    {"shared", false, pass_on, AT(host), "-shared"},
    {"Xcompiler compiler-options", true, pass_on_words, AT(host), NULL},
    {"run-args", true, pass_on_words, AT(run_arguments), NULL},
    {"Xlinker linker-options", true, pass_to_linker, 0, NULL},
    {"l library", true, add_libraries, 0, "-l"},
    {"L library-path", true, add_libraries, 0, "-L"},

    {"MD generate-dependencies-with-compile", false, pass_on, AT(dependencies), "-MD"},
    {"MMD generate-nonsystem-dependencies-with-compile", false, pass_on, AT(dependencies), "-MMD"},
    {"MP generate-dependency-targets", false, pass_on, AT(dependencies), "-MP"},
    {"MF dependency-output", true, pass_on, AT(dependencies), "-MF"},
    {"MT dependency-target-name", true, pass_on, AT(dependencies), "-MT"},

    /* These tune NVIDIA's tools, allow inexact results, or ask for what is always so here. */
    {.names = "lineinfo generate-line-info use_fast_math use-fast-math m64 link keep save-temps "
              "extended-lambda expt-extended-lambda expt-relaxed-constexpr restrict dlto lto "
              "res-usage resource-usage src-in-ptx source-in-ptx no-compress Wreorder "
              "extra-device-vectorization Wno-deprecated-gpu-targets Wno-deprecated-declarations "
              "Wext-lambda-captures-this Wdefault-stream-launch allow-unsupported-compiler "
              "forward-unknown-to-host-compiler forward-unknown-to-host-linker "
              "forward-unknown-opts display-error-number no-host-device-initializer-list"},
    {.names = "code gpu-code machine Xptxas ptxas-options Xnvlink nvlink-options Xcudafe Xfatbin "
              "Xcicc Xarchive maxrregcount ftz prec-div prec-sqrt dopt cudart cudadevrt keep-dir "
              "default-stream Werror diag-suppress diag-warn diag-error t threads split-compile",
     .has_value = true},
};

/* ---- Parsing ---- */

static const Option *find_option(const char *name, size_t length)
{
    g_autofree char *wanted = g_strndup(name, length);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_auto(GStrv) names = g_strsplit(options[i].names, " ", 0);
        if (g_strv_contains((const char *const *)names, wanted))
            return &options[i];
    }
    return NULL;
}

/* Returns how many words it has taken. */
static int read_option(Request *request, char **words)
{
    const char *name = words[0] + strspn(words[0], "-"), *end = strchrnul(name, '=');
    const Option *option = find_option(name, (size_t)(end - name));
    const char *value = *end ? end + 1 : NULL;
    if (!option && name == words[0] + 1 && *name && strchr("DUILlO", *name)) {
        option = find_option(name, 1);
        value = name + 1;
    }
    if (!option && g_str_has_prefix(words[0], "-Wl,"))
        add_input(request, g_strdup(words[0]), true);
    else if (!option && g_regex_match_simple("^-([fgmW]|p(thread|ie|edantic|ipe)|rdynamic|no-pie)",
                                             words[0], 0, 0))
        g_ptr_array_add(request->host, g_strdup(words[0]));
    else if (!option)
        refuse("unknown option '%s'; give the host compiler's options with -Xcompiler", words[0]);
    if (!option)
        return 1;
    /* To gcc these need no value, and makefiles mix the two compilers' options. */
    if (g_str_equal(words[0], "-O") && !(words[1] && g_ascii_isdigit(*words[1])))
        value = "1";
    if (g_str_equal(words[0], "-Werror") &&
        !(words[1] && g_regex_match_simple("^[a-z]+([-,][a-z]+)*$", words[1], 0, 0)))
        return 1;
    bool takes_next = option->has_value && !value;
    if (takes_next && !words[1])
        refuse("%s needs a value", words[0]);
    if (option->handle)
        option->handle(request, option, takes_next ? words[1] : option->has_value ? value : NULL);
    return 1 + takes_next;
}

static void read_words(Request *request, char **words)
{
    while (*words) {
        if (**words == '-')
            words += read_option(request, words);
        else if (**words == '@')
            read_file(request, NULL, *words++ + 1);
        else
            add_input(request, g_strdup(*words++), false);
    }
}

static Language language_of(const Request *request, const char *path)
{
    if (g_regex_match_simple("\\.(o|obj|a|lib|so[.0-9]*)$", path, 0, 0))
        return SOURCE_NONE;
    if (request->language)
        return request->language;
    if (g_regex_match_simple("\\.cu$", path, G_REGEX_CASELESS, 0))
        return SOURCE_CUDA;
    if (g_regex_match_simple("\\.(C|(?i)cc|cpp|cxx)$", path, 0, 0))
        return SOURCE_CXX;
    if (!g_str_has_suffix(path, ".c"))
        refuse("cannot tell what '%s' is by its name; for CUDA source, give -x cu", path);
    return SOURCE_C;
}

void request_read(Request *request, char **words)
{
    *request = (Request){.inputs = g_array_new(FALSE, FALSE, sizeof(Input)),
                         .common = g_ptr_array_new(),
                         .host = g_ptr_array_new(),
                         .dependencies = g_ptr_array_new(),
                         .run_arguments = g_ptr_array_new()};
    read_words(request, words);
    request->architecture = request->architecture ?: NEWEST_ARCHITECTURE;
    request->is_verbose |= request->is_dry_run;
    if (request->is_verbose)
        describe_toolkit(request->architecture);
    FOR_EACH_INPUT (input, request)
        input->language = input->is_option ? SOURCE_NONE : language_of(request, input->text);
}

bool request_has_flag(const GPtrArray *flags, const char *prefix)
{
    for (guint i = 0; i < flags->len; i++) {
        if (g_str_has_prefix(flags->pdata[i], prefix))
            return true;
    }
    return false;
}

bool request_has_input(const Request *request, const char *text)
{
    FOR_EACH_INPUT (input, request) {
        if (g_str_equal(input->text, text))
            return true;
    }
    return false;
}
