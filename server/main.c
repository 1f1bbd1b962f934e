/* The command line: picks the command and sorts its arguments. */
#include "api/preview/options.h"
#include "server/cli/command.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: rasterd serve [SETTING...]\n"
    "       rasterd render SCENE.json|MODEL|SHADER -o OUT.png [OPTION...] [SETTING...]\n"
    "       rasterd explain SCENE.json [-o OUT.json] [SETTING...]\n"
    "       rasterd check FILE_OR_FOLDER... [SETTING...]\n"
    "       rasterd inspect MODEL [-o OUT.json] [OPTION...] [SETTING...]\n"
    "       rasterd health [SETTING...]\n"
    "       rasterd --help | --version\n";

static const char help[] =
    "\nRenders 3D scenes and models to PNG, JPEG or WebP on the CPU.\n"
    "\nCommands:\n"
    "  serve     run the HTTP daemon; its playground is at /\n"
    "  render    render one scene, model or .shader file, with no daemon; its files are found beside it\n"
    "  explain   print a scene's draws in order, as JSON\n"
    "  check     compile .shader files, and print each fault as file:line:column: message\n"
    "  inspect   print a model's size, volume, parts and materials, as JSON\n"
    "  health    exit with 0 if the daemon at --listen answers\n"
    "\nOptions:\n"
    "  -o, --output FILE         where the result goes, in the format of its extension; - is standard "
    "output\n"
    "  -h, --help                print this\n"
    "  -V, --version             print the version\n"
    "\nOptions for a model or a shader, as in /v1/preview:\n";

static const char closing_help[] =
    "\nExit codes: 0 success; 1 the input was refused or the daemon is unhealthy; 2 a wrong argument or\n"
    "setting; 3 a file, address or store could not be used.\n"
    "\nSettings, with their defaults. --queue-size is also the variable RASTERD_QUEUE_SIZE and the key\n"
    "queue-size in the config file; they win in that order.\n";

static const struct named_command {
    const char *name;
    command *run;
    bool takes_files;
} commands[] = {
    {"serve", command_serve, false}, {"render", command_render, true},   {"explain", command_explain, true},
    {"check", command_check, true},  {"inspect", command_inspect, true}, {"health", command_health, false},
};

static bool is_either(const char *word, const char *one, const char *other)
{
    return strcmp(word, one) == 0 || strcmp(word, other) == 0;
}

/* What follows a switch may be the input instead of its value. */
static bool is_value_of(const char *name, const char *word, bool awaits_input)
{
    if (!word || strncmp(word, "--", 2) == 0 || strcmp(word, "-o") == 0)
        return false;
    if (!preview_option_is_switch(name))
        return true;
    return preview_option_accepts(name, word) &&
           !(awaits_input && (strcmp(word, "-") == 0 || access(word, F_OK) == 0));
}

/* Takes --NAME=VALUE or --NAME VALUE, and returns the last word that it used. */
static char **read_flag(char **word, bool awaits_input, struct flag *flag)
{
    char *equals = strchr(*word, '=');
    flag->name = *word + 2;
    if (equals) {
        *equals = '\0';
        flag->value = equals + 1;
    } else if (is_value_of(flag->name, word[1], awaits_input)) {
        flag->value = *++word;
    }
    return word;
}

static enum exit_code read_arguments(char **word, bool takes_files, struct arguments *arguments)
{
    for (bool flags_ended = false; *word; word++) {
        bool is_flag = !flags_ended && (*word)[0] == '-' && (*word)[1];
        if (!is_flag && takes_files && (!arguments->input || arguments->inputs)) {
            arguments->input = *word;
            if (arguments->inputs)
                arguments->inputs[arguments->input_count++] = *word;
        } else if (is_flag && strcmp(*word, "--") == 0) {
            flags_ended = true;
        } else if (is_flag && takes_files && is_either(*word, "-o", "--output")) {
            if (!(arguments->output = *++word))
                return complain(EXIT_USAGE, "%s needs a file name", word[-1]);
        } else if (is_flag && takes_files && strncmp(*word, "--output=", strlen("--output=")) == 0) {
            arguments->output = *word + strlen("--output=");
        } else if (is_flag && (*word)[1] == '-') {
            word = read_flag(word, !arguments->input, &arguments->flags[arguments->flag_count++]);
        } else {
            return complain(EXIT_USAGE, "unexpected argument \"%s\"; see rasterd --help", *word);
        }
    }
    return EXIT_OK;
}

static enum exit_code run_command(const struct named_command *chosen, char **words, int word_count)
{
    struct arguments arguments = {.flags = calloc((size_t)word_count + 1, sizeof(struct flag))};
    if (!arguments.flags)
        return complain(EXIT_SYSTEM, "memory ran out");
    if (chosen->run == command_check &&
        !(arguments.inputs = calloc((size_t)word_count + 1, sizeof(char *)))) {
        free(arguments.flags);
        return complain(EXIT_SYSTEM, "memory ran out");
    }
    enum exit_code code = read_arguments(words, chosen->takes_files, &arguments);
    if (code == EXIT_OK)
        code = chosen->run(&arguments);
    free(arguments.flags);
    free(arguments.inputs);
    return code;
}

/* Left alone, glibc raises these after each large free and then keeps that much, which the memory limit would
 * not see. What a request needs often is smaller, or in its arena. */
static void fix_malloc_thresholds(void)
{
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

int main(int count, char **words)
{
    for (int i = 1; i < count && strcmp(words[i], "--") != 0; i++) {
        if (is_either(words[i], "-h", "--help") || (i == 1 && strcmp(words[i], "help") == 0)) {
            printf("%s%s", usage, help);
            preview_write_help(stdout);
            fputs(closing_help, stdout);
            settings_write_help(stdout);
            return EXIT_OK;
        }
        if (is_either(words[i], "-V", "--version")) {
            puts("rasterd " RASTERD_VERSION);
            return EXIT_OK;
        }
    }
    fix_malloc_thresholds();
    signal(SIGPIPE, SIG_IGN); /* both then show as a failed write */
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; count > 1 && i < sizeof commands / sizeof *commands; i++)
        if (strcmp(words[1], commands[i].name) == 0)
            return run_command(&commands[i], words + 2, count - 2);
    if (count > 1)
        complain(EXIT_USAGE, "unknown command \"%s\"", words[1]);
    fputs(usage, stderr);
    return EXIT_USAGE;
}
