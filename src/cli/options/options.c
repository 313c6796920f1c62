// One table gives each option's spelling, its line of help, the tasks that use it and the function
// that reads its value. getopt's tables and `--help` are made from it.
#include "cli/options/options.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

#include "cli/options/values.h"
#include "cli/report.h"
#include "io/image/picture.h"

typedef struct {
    const char *name;  // NULL if it has only a letter.
    const char *value; // How the help shows it; in brackets if it may be left out.
    const char *help;
    void (*read)(Options *options, OptionValue argument);
    int tasks;
    char letter;
} Option;

enum {
    FOR_ALL = (TASK_LSP << 1) - 1,
    FOR_FRAMES = TASK_PICTURE | TASK_VIDEO,
    FOR_DRAWING = FOR_FRAMES | TASK_WINDOW,
    FOR_VIEWS = FOR_DRAWING | TASK_SHADER | TASK_PAGE | TASK_CHECK,
    FOR_FILES = FOR_FRAMES | TASK_SHADER | TASK_PAGE | TASK_MESH,
    FOR_SCRIPTS = FOR_VIEWS | TASK_MESH | TASK_PROBE,
    // Given to another task, it only draws a warning: a makefile may pass the same size to all.
    HARMLESS = FOR_ALL + 1,
    // A frame that was drawn with or without it is good for `--resume`.
    SAME_PIXELS = 2 * HARMLESS,
};

static void choose_task(Options *options, Task task) {
    if (options->task && options->task != task)
        report_usage("%s and %s cannot be combined", task_name(options->task), task_name(task));
    options->task = task;
}

#define READER(name)                                                                               \
    static void name(Options *options, __attribute__((unused)) OptionValue argument)

READER(read_output) {
    if (options->output) report_usage("-o is given twice, but one run writes one file");
    if (!argument.text[0]) option_refuse(argument, "a file's name");
    options->output = argument.text;
}

READER(read_format) {
    options->format = format_named(argument.text);
    if (!options->format)
        option_refuse(argument,
                      arena_format(options->arena, "one of %s", format_names(options->arena)));
}

READER(read_dependencies) {
    options->lists_dependencies = true;
    if (argument.text) options->dependency_file = argument.text;
}

READER(read_check) {
    choose_task(options, TASK_CHECK);
}

READER(read_probe) {
    choose_task(options, TASK_PROBE);
}

READER(read_doc) {
    choose_task(options, TASK_DOC);
}

READER(read_lsp) {
    choose_task(options, TASK_LSP);
}

READER(read_define) {
    if (argument.text[0] == '=' || !strchr(argument.text, '='))
        option_refuse(argument, "name=value");
    LIST_PUSH(options->arena, &options->defines, argument.text);
}

READER(read_import_folder) {
    LIST_PUSH(options->arena, &options->import_folders, argument.text);
}

READER(read_time) {
    options->script.time = option_number(argument);
}

READER(read_size) {
    int size[2];
    if (option_integers(argument, "xX", size, 2) != 2)
        option_refuse(argument, "a width and a height, such as 1920x1080");
    options->script.width = option_within(argument, size[0], 1, PICTURE_MAX_SIDE);
    options->script.height = option_within(argument, size[1], 1, PICTURE_MAX_SIDE);
}

READER(read_samples) {
    options->script.samples = option_count(argument, MAX_SAMPLES);
}

READER(read_pass) {
    options->script.pass = (Pass)option_choice(argument, pass_names, PASS_COUNT);
}

READER(read_light) {
    static const char *const names[] = {"fast", "full"};
    options->script.light = (Light)(LIGHT_FAST + option_choice(argument, names, COUNT_OF(names)));
}

READER(read_no_denoise) {
    options->script.keeps_noise = true;
}

READER(read_budget) {
    options->budget = option_positive(argument);
    options->script.has_budget = true;
}

READER(read_backend) {
    static const char *const names[] = {"cpu", "gl"};
    options->backend_kind =
        option_choice(argument, names, COUNT_OF(names)) ? BACKEND_GL : BACKEND_CPU;
}

READER(read_region) {
    int numbers[4];
    if (option_integers(argument, ",", numbers, 4) != 4 || !numbers[2] || !numbers[3])
        option_refuse(argument, "a corner and a size, such as 0,0,480,270");
    for (int i = 0; i < 4; i++) option_within(argument, numbers[i], 0, PICTURE_MAX_SIDE);
    options->region = (Region){numbers[0], numbers[1], numbers[2], numbers[3]};
}

READER(read_frames) {
    int ends[2];
    int count = option_integers(argument, "-", ends, 2);
    if (!count || ends[count - 1] < ends[0])
        option_refuse(argument, "the first frame and the last, such as 0-59");
    options->names_one_frame = count == 1;
    options->first_frame = ends[0];
    options->frame_count = option_within(argument, ends[count - 1], 0, MAX_FRAME) - ends[0] + 1;
}

READER(read_fps) {
    options->fps = option_positive(argument);
    if (options->fps < 1.0 / MAX_FPS || options->fps > MAX_FPS)
        option_refuse(argument, "a rate from 0.001 to 1000");
}

READER(read_turntable) {
    options->script.circles = true;
    options->turn_seconds = argument.text ? option_positive(argument) : 0;
}

READER(read_resume) {
    options->resumes = true;
}

READER(read_target) {
    const char *names[GLSL_TARGET_COUNT + 2] = {[GLSL_TARGET_COUNT] = "wgsl", "hlsl"};
    memcpy(names, glsl_target_names, sizeof glsl_target_names);
    int choice = option_choice(argument, names, COUNT_OF(names));
    options->target_name = names[choice];
    options->target = choice < GLSL_TARGET_COUNT ? (GlslTarget)choice : GLSL_VULKAN;
    options->dialect =
        choice < GLSL_TARGET_COUNT ? DIALECT_NONE : DIALECT_WGSL + (choice - GLSL_TARGET_COUNT);
}

READER(read_emit) {
    option_choice(argument, (const char *[]){"distance"}, 1);
    options->emits_distance = true;
}

READER(read_prefix) {
    if (!glsl_is_prefix(argument.text)) option_refuse(argument, "the start of a GLSL name");
    options->prefix = argument.text;
}

READER(read_cell) {
    options->detail.cell = option_positive(argument);
}

READER(read_tolerance) {
    options->detail.tolerance = option_positive(argument);
}

READER(read_triangles) {
    options->detail.triangles =
        option_within(argument, option_count(argument, INT_MAX), MIN_TRIANGLES, INT_MAX);
}

READER(read_part) {
    if (options->script.part) report_usage("--part is given twice, but one run takes one part");
    options->script.part = argument.text;
}

READER(read_threads) {
    options->cpu.threads = option_count(argument, MAX_THREADS);
}

READER(read_quiet) {
    options->is_quiet = true;
}

READER(read_stats) {
    options->prints_stats = true;
}

READER(read_dump) {
    static const char *const names[] = {"ast", "scene", "tape"};
    options->dump = (Dump)(DUMP_AST + option_choice(argument, names, COUNT_OF(names)));
}

static void print_help(Options *options, OptionValue argument);

static void print_version(Options *options, OptionValue argument) {
    (void)options, (void)argument;
    puts("sdfc " PACKAGE_VERSION);
    exit(report_finish(STATUS_DONE));
}

// An entry with no function is a heading of the help.
static const Option table[] = {
    {.help = "What to do"},
    {"output", "FILE", "write a file of the kind that its extension names", read_output,
     FOR_FILES | SAME_PIXELS, 'o'},
    {"format", "NAME", "the kind of file, whatever its name; needed for -o -", read_format,
     FOR_FILES | SAME_PIXELS, 0},
    {"MD", NULL, "also write FILE.d, which tells make what was read", read_dependencies,
     FOR_FILES | SAME_PIXELS, 0},
    {"MF", "FILE", "the same, to this file", read_dependencies, FOR_FILES | SAME_PIXELS, 0},
    {"check", NULL, "only report the mistakes in scripts", read_check, FOR_ALL, 0},
    {"probe", NULL, "read \"x y z\" lines, print the distance at each", read_probe, FOR_ALL, 0},
    {"doc", NULL, "explain a name, the library, or a script's names", read_doc, FOR_ALL, 0},
    {"lsp", NULL, "be a language server for an editor", read_lsp, FOR_ALL, 0},
    {.help = "The script"},
    {NULL, "NAME=VALUE", "set a param", read_define, FOR_SCRIPTS, 'D'},
    {NULL, "DIR", "look for imports here too", read_import_folder,
     FOR_SCRIPTS | TASK_LSP | TASK_DOC | SAME_PIXELS, 'I'},
    {"time", "SECONDS", "the moment to show, or to start from (0)", read_time, FOR_SCRIPTS, 0},
    {"part", "NAME", "only this part of the scene", read_part, FOR_SCRIPTS, 0},
    {.help = "Pictures"},
    {"size", "WxH", "in pixels (the script's, or 960x540)", read_size, FOR_VIEWS | HARMLESS, 0},
    {"samples", "N", "rays for each pixel", read_samples, FOR_VIEWS | HARMLESS, 0},
    {"light", "KIND", "fast, or full for path tracing (the script's)", read_light,
     FOR_VIEWS | HARMLESS, 0},
    {"no-denoise", NULL, "leave the noise in full light", read_no_denoise, FOR_VIEWS | HARMLESS, 0},
    {"budget", "SECONDS", "for each picture, the samples that are done by then", read_budget,
     FOR_FRAMES | HARMLESS, 0},
    {"pass", "NAME", "color, depth, normal, steps or albedo", read_pass, FOR_VIEWS, 0},
    {"backend", "NAME", "who draws: cpu or gl", read_backend, FOR_DRAWING | HARMLESS, 0},
    {"region", "X,Y,W,H", "only this part, from the top left", read_region, FOR_FRAMES, 0},
    {.help = "Animation"},
    {"frames", "FIRST-LAST", "to a video, or to pictures named like f%04d.png", read_frames,
     FOR_FRAMES | SAME_PIXELS, 0},
    {"fps", "N", "frames for each second of time (30)", read_fps, FOR_FRAMES | HARMLESS, 0},
    {"turntable", "[=SECONDS]", "circle the camera about its target", read_turntable, FOR_DRAWING,
     0},
    {"resume", NULL, "keep the pictures that are up to date", read_resume,
     TASK_PICTURE | HARMLESS | SAME_PIXELS, 0},
    {.help = "Shaders and meshes"},
    {"target", "NAME", "es300 (the default), glsl330, shadertoy, vulkan, wgsl or hlsl", read_target,
     TASK_SHADER | HARMLESS, 0},
    {"emit", "distance", "only the distance and material functions", read_emit, TASK_SHADER, 0},
    {"prefix", "NAME", "start the emitted names with this", read_prefix, TASK_SHADER, 0},
    {"tolerance", "SIZE", "how far a mesh or an outline may lie from the surface", read_tolerance,
     TASK_MESH | HARMLESS, 0},
    {"triangles", "N", "the most triangles in a mesh", read_triangles, TASK_MESH | HARMLESS, 0},
    {"cell", "SIZE", "the finest spacing of a mesh's samples", read_cell, TASK_MESH | HARMLESS, 0},
    {.help = "General"},
    {"threads", "N", "use this many threads at most (all cores)", read_threads,
     FOR_ALL | SAME_PIXELS, 'j'},
    {"quiet", NULL, "show no progress, summary or warning", read_quiet, FOR_ALL | SAME_PIXELS, 'q'},
    {"stats", NULL, "print times and counts on standard error", read_stats,
     FOR_SCRIPTS | HARMLESS | SAME_PIXELS, 0},
    {"dump", "STAGE", "print the ast, the scene or the tape", read_dump,
     FOR_FILES | TASK_CHECK | SAME_PIXELS, 0},
    {"help", NULL, "show this", print_help, FOR_ALL, 'h'},
    {"version", NULL, "show the version", print_version, FOR_ALL, 0},
};

static bool has_optional_value(const Option *option) {
    return option->value && option->value[0] == '[';
}

// As for a C compiler, these have one dash.
static bool is_make_option(const char *word) {
    return word && word[0] == 'M' && (strcmp(word, "MD") == 0 || strcmp(word, "MF") == 0);
}

static const char *spelling(Arena *arena, const Option *option) {
    if (is_make_option(option->name)) return arena_format(arena, "-%s", option->name);
    return option->name ? arena_format(arena, "--%s", option->name)
                        : arena_format(arena, "-%c", option->letter);
}

static void print_option(Arena *arena, const Option *option) {
    const char *left = spelling(arena, option);
    if (option->name && option->letter) left = arena_format(arena, "-%c, %s", option->letter, left);
    if (option->value)
        left =
            arena_format(arena, has_optional_value(option) ? "%s%s" : "%s %s", left, option->value);
    printf("  %-23s %s\n", left, option->help);
}

// The program may have been installed under another name.
static const char *usage(Arena *arena) {
    static const char *const forms[] = {
        "SCENE.sdf             show it in a window, and follow each save",
        "SCENE.sdf -o FILE     write a picture, shader, page, video or mesh",
        "SCENE.sdf --probe",
        "--check SCENE.sdf...",
        "--doc [SCENE.sdf] [NAME]",
        "--lsp",
    };
    const char *text = "";
    for (int i = 0; i < COUNT_OF(forms); i++)
        text = arena_format(arena, "%s%s %s %s", text,
                            i ? "\n      " : "Usage:", program_invocation_short_name, forms[i]);
    return text;
}

static void print_help(Options *options, OptionValue argument) {
    (void)argument;
    printf("%s\n\nFormats: %s.\n"
           "A SCENE of - is standard input, and a FILE of - is standard output.\n",
           usage(options->arena), format_names(options->arena));
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (option->read)
            print_option(options->arena, option);
        else
            printf("\n%s:\n", option->help);
    }
    const char *name = program_invocation_short_name;
    printf("\nThe manual: man %s, man %s-language, man %s-library.\n", name, name, name);
    exit(report_finish(STATUS_DONE));
}

// getopt gives a letter for an option that has one, and otherwise a number past all letters.
static int key_of(const Option *option) {
    return option->letter ? option->letter : UCHAR_MAX + (int)(option - table);
}

static const Option *option_with_key(int key) {
    for (const Option *option = table; option < table + COUNT_OF(table); option++)
        if (option->read && key_of(option) == key) return option;
    return NULL;
}

typedef struct {
    const char *letters;
    struct option words[COUNT_OF(table)];
} GetoptTables;

static void make_getopt_tables(Arena *arena, GetoptTables *tables) {
    // The dash hands over operands in order, and the colon leaves the messages to us.
    *tables = (GetoptTables){.letters = "-:"};
    struct option *word = tables->words;
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        int value = has_optional_value(option) ? optional_argument : option->value != NULL;
        if (option->name) *word++ = (struct option){option->name, value, NULL, key_of(option)};
        if (option->letter)
            tables->letters =
                arena_format(arena, "%s%c%s", tables->letters, option->letter, value ? ":" : "");
    }
}

// Suggests the options that start with the same letter as an unknown one.
static const char *guesses_at(Arena *arena, const char *word) {
    const char *start = word + strlen("--"), *guesses = "";
    for (const Option *option = table; option < table + COUNT_OF(table); option++)
        if (option->name && option->name[0] == start[0])
            guesses = arena_format(arena, "%s%s--%s", guesses,
                                   guesses[0] ? " or " : "; did you mean ", option->name);
    return guesses[0] ? arena_format(arena, "%s?", guesses) : "";
}

static _Noreturn void refuse_option(Arena *arena, int key, const char *word) {
    const Option *option = option_with_key(optopt);
    if (option && key == ':')
        report_usage("%s needs a value: %s", spelling(arena, option), option->value);
    if (option) report_usage("%s takes no value", spelling(arena, option));
    if (optopt) report_usage("unknown option '-%c'", optopt);
    report_usage("unknown option '%s'%s", word, guesses_at(arena, word));
}

static int next_option(Arena *arena, const GetoptTables *tables, int count, char **arguments) {
    if (optind < count && arguments[optind][0] == '-' && is_make_option(arguments[optind] + 1))
        arguments[optind] = arena_format(arena, "-%s", arguments[optind]);
    return getopt_long(count, arguments, tables->letters, tables->words, NULL);
}

static void choose_format(Options *options) {
    if (!options->format) options->format = format_of_path(options->output);
    if (!options->format && options->dialect) options->format = format_named(options->target_name);
    const char *extension = strrchr(basename(options->output), '.');
    if (!options->format && extension && extension[1])
        report_usage("sdfc cannot write %s files; the extension must be one of %s", extension,
                     format_names(options->arena));
    if (!options->format)
        report_usage("'%s' does not show what to write: %suse --format, with one of %s",
                     options->output,
                     strcmp(options->output, "-") == 0 ? "" : "give it an extension or ",
                     format_names(options->arena));
    options->task = options->format->task;
}

static void check_use(const Options *options, const Option *option) {
    if (option->tasks & (int)options->task) return;
    const char *complaint =
        arena_format(options->arena, "%s has no effect on %s%s", spelling(options->arena, option),
                     task_name(options->task),
                     options->task == TASK_WINDOW ? "; name a file to write with -o" : "");
    if (!(option->tasks & HARMLESS)) report_usage("%s", complaint);
    report_warning("%s", complaint);
}

// The other languages are translated from the GLSL for Vulkan, which also counts rows from the top.
static void complete_dialect(Options *options) {
    if (options->task != TASK_SHADER || !options->format->kind) return;
    if (options->target_name && (int)options->dialect != options->format->kind)
        report_usage("--target %s does not write %s", options->target_name, options->format->name);
    options->dialect = (DialectKind)options->format->kind;
    options->target = GLSL_VULKAN;
}

void options_parse(Options *options, Arena *arena, int count, char **arguments) {
    *options = (Options){.arena = arena};
    options->cpu.engine = getenv("SDFC_CPU");
    options->cpu.is_exhaustive = getenv("SDFC_NO_SKIPPING") != NULL;
    if (count == 1) report_usage("no script is given\n%s", usage(arena));
    uint64_t digests[COUNT_OF(table)] = {0}; // Of each option's values; 0 if it is not given.
    GetoptTables tables;
    make_getopt_tables(arena, &tables);
    for (int key; (key = next_option(arena, &tables, count, arguments)) != -1;) {
        const Option *option = option_with_key(key);
        if (key == 1)
            LIST_PUSH(arena, &options->operands, optarg);
        else if (!option)
            refuse_option(arena, key, arguments[optind - 1]);
        else {
            uint64_t *digest = &digests[option - table];
            *digest = hash_mix(*digest, optarg ? hash_bytes(optarg, strlen(optarg)) : 0) | 1;
            option->read(options, (OptionValue){arena, spelling(arena, option), optarg});
        }
    }
    while (optind < count) LIST_PUSH(arena, &options->operands, arguments[optind++]);

    report_configure(options->is_quiet, options->prints_stats);
    if (!options->task && options->output) choose_format(options);
    if (!options->task) options->task = options->dump ? TASK_CHECK : TASK_WINDOW;
    for (int i = 0; i < COUNT_OF(table); i++) {
        if (digests[i]) check_use(options, &table[i]);
        if (!(table[i].tasks & SAME_PIXELS))
            options->digest = hash_mix(options->digest, digests[i]);
    }
    options->script.splits_parts = options->task == TASK_MESH;
    options->script.threads = options->cpu.threads;
    options_complete(options);
    complete_dialect(options);
}
