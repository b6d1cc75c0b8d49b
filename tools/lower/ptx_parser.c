#include "tools/lower/ptx_parser.h"

#define NAME "[\\w$%]+"
#define STATEMENT                                                                                  \
    "^[\\s{}]*(?:(?<label>" NAME ")\\s*:(?!:)[\\s{}]*)?(?:@\\s*(?<guard>!?" NAME ")\\s+)?"         \
    "(?<opcode>[\\w.:]+(?:\\s+\\.[\\w:]+)*)?(?<operands>.*)$"
#define OPERAND "\\G\\s*(\\{[^}]*\\}|\\[[^]]*\\]|[^,{}[\\s][^,]*?)\\s*(?:,|$)"

#define ON_BYTES (G_REGEX_DOTALL | G_REGEX_RAW) /* a comment need not be UTF-8 */

static char *substitute(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, ON_BYTES, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

static char *fetch(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

static PtxOperand parse_operand(const char *text)
{
    g_autofree char *bare = substitute(text, "[][{}\\s]", "");
    if (*text == '[') {
        g_autofree char *summed = substitute(bare, "(?<=\\w)-", "+-");
        return (PtxOperand){OPERAND_ADDRESS, g_strsplit(summed, "+", 0)};
    }
    if (*text == '{')
        return (PtxOperand){OPERAND_VECTOR, g_strsplit(bare, ",", 0)};
    return (PtxOperand){strchr(bare, '|') ? OPERAND_PAIR : OPERAND_PLAIN, g_strsplit(bare, "|", 0)};
}

static bool parse_operands(const char *text, GArray *operands)
{
    g_autoptr(GRegex) regex = g_regex_new(OPERAND, ON_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 1);
        PtxOperand operand = parse_operand(found);
        if (!operand.parts[0] || g_strv_contains((const char *const *)operand.parts, ""))
            return false;
        g_array_append_val(operands, operand);
        g_match_info_fetch_pos(match, 0, NULL, &end);
    }
    return !text[end];
}

static bool parse_statement(const char *text, GArray *statements)
{
    g_autoptr(GRegex) regex = g_regex_new(STATEMENT, ON_BYTES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return false;
    g_autofree char *opcode = fetch(match, "opcode"), *operands = fetch(match, "operands");
    PtxStatement statement = {fetch(match, "label"), fetch(match, "guard"),
                              opcode ? g_regex_split_simple("\\s*\\.", opcode, ON_BYTES, 0)
                                     : g_new0(char *, 1),
                              g_array_new(FALSE, FALSE, sizeof(PtxOperand))};
    g_array_append_val(statements, statement);
    return !operands || (opcode && parse_operands(g_strstrip(operands), statement.operands));
}

GArray *ptx_parse(const char *text)
{
    g_autofree char *uncommented = substitute(text, "//[^\\n]*|/\\*.*?\\*/|\\$\\{:uid\\}", "");
    g_autofree char *plain = substitute(uncommented, "\\$\\{(\\d+)(:\\w*)?\\}", "$\\1");
    g_auto(GStrv) pieces = g_strsplit(plain, ";", 0);
    g_autoptr(GArray) statements = g_array_new(FALSE, FALSE, sizeof(PtxStatement));
    for (GStrv piece = pieces; *piece; piece++) {
        if (!parse_statement(*piece, statements))
            return NULL;
    }
    return g_steal_pointer(&statements);
}
