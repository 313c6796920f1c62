// The program behind `make reference`, which is not installed. It writes the reference to standard
// output as a man page or a Markdown page, or saves each example that has a picture as a script.
#include <ctype.h>
#include <stdlib.h>

#include "reference/reference.h"

static const char generated[] = "Made by `make reference` from the comments in src/library.";

static const char *const introduction[] = {
    "Every script can use these names. `sdfc --doc NAME` prints the same entries.",
    "Angles are radians, and y is up. Sizes and heights are full extents, round things take a "
    "radius, and shapes are centred on the origin with y as their axis. Flat shapes lie in xy. "
    "`x.f(a)` means `f(x, a)`, and parameters after `*` can only be given by name.",
    "Each shape says what its distance is worth. An `exact` one is the true distance to the "
    "surface. A `bound` is never more than that. An `estimate` may be either more or less, and "
    "sdfc finds a safe step for it. `kept` means as good as that of the shape given. All of them "
    "draw without holes, but `offset`, `shell` and blends are only even on exact distances.",
};

// Examples of plain values check or print them, and draw nothing.
static bool has_picture(const ReferenceEntry *entry) {
    const char *example = entry->example;
    return !strstr(example, "assert(") && !strstr(example, "print(") && !strstr(example, "warn(");
}

static bool starts_topic(const Reference *reference, const ReferenceEntry *entry) {
    return entry == reference->items || strcmp(entry[-1].topic, entry->topic) != 0;
}

// Prints lines so that roff takes none of them for a request. Outside code, backquotes turn bold
// on and off, and each sentence gets a line.
static void print_roff(const char *text, bool is_code) {
    bool is_bold = false;
    int column = 0;
    for (const char *c = text; *c; c++) {
        bool wraps = *c == ' ' && !is_code && (c[-1] == '.' || column + strcspn(c + 1, " ") > 68);
        if (column == 0 && (*c == '.' || *c == '\'')) fputs("\\&", stdout);
        if (*c == '\n' || wraps) {
            putchar('\n');
            column = 0;
        } else if (*c == '`' && !is_code) {
            is_bold = !is_bold;
            column += printf("\\f%c", is_bold ? 'B' : 'R');
        } else if (*c == '\\' || (*c == '-' && (is_code || is_bold))) {
            column += printf("\\%c", *c == '-' ? '-' : 'e');
        } else {
            column += printf("%c", *c);
        }
    }
    if (column > 0) putchar('\n');
}

static void print_man_paragraph(const char *text) {
    puts(".PP");
    print_roff(text, false);
}

static void print_man_entry(Arena *arena, const ReferenceEntry *entry) {
    print_roff(arena_format(arena, "`%s`%s", entry->name, entry->signature + strlen(entry->name)),
               false);
    puts(".RS 4");
    print_roff(entry->summary, false);
    LIST_EACH (detail, &entry->details) print_man_paragraph(*detail);
    if (*entry->distance) print_man_paragraph(arena_format(arena, "Distance: %s", entry->distance));
    puts(".IP \"\" 4\n.EX");
    print_roff(entry->example, true);
    puts(".EE\n.RE");
}

static void print_man_page(Arena *arena, const Reference *reference) {
    printf(".\\\" %s\n", generated);
    puts(".TH SDFC-LIBRARY 7 2027-01-02 sdfc\n.nh\n.ad l\n.SH NAME\n"
         "sdfc-library \\- the shapes, materials and functions of sdfc scripts\n.SH DESCRIPTION");
    print_roff(introduction[0], false);
    for (int i = 1; i < COUNT_OF(introduction); i++) print_man_paragraph(introduction[i]);
    LIST_EACH (entry, reference) {
        if (starts_topic(reference, entry)) {
            fputs(".SH ", stdout);
            for (const char *c = entry->topic; *c; c++) putchar(toupper((unsigned char)*c));
            putchar('\n');
        } else {
            puts(".PP");
        }
        print_man_entry(arena, entry);
    }
    puts(".SH SEE ALSO\n.BR sdfc (1),\n.BR sdfc-language (7)");
}

static void print_contents(const Reference *reference) {
    printf("| Topic | Names |\n|---|---");
    LIST_EACH (entry, reference) {
        if (starts_topic(reference, entry)) printf(" |\n| %s |", entry->topic);
        printf(" [%s](#%s)", entry->name, entry->name);
    }
    puts(" |");
}

static void print_markdown_page(Arena *arena, const Reference *reference) {
    printf("<!-- %s -->\n\n# The library\n\n", generated);
    for (int i = 0; i < COUNT_OF(introduction); i++) printf("%s\n\n", introduction[i]);
    print_contents(reference);
    LIST_EACH (entry, reference) {
        if (starts_topic(reference, entry)) printf("\n## %s\n", entry->topic);
        printf("\n### %s\n\n%s", entry->name, reference_markdown(arena, entry));
        if (has_picture(entry)) printf("\n![%s](library/%s.jpg)\n", entry->name, entry->name);
    }
}

static bool save_example(Arena *arena, const ReferenceEntry *entry, const char *folder) {
    const char *path = arena_format(arena, "%s/%s.sdf", folder, entry->name);
    FILE *file = fopen(path, "w");
    bool is_saved = file && fputs(entry->example, file) >= 0;
    if (file && fclose(file) != 0) is_saved = false;
    if (!is_saved) perror(path);
    return is_saved;
}

int main(int argc, char **argv) {
    Arena *arena = arena_new();
    Reference reference = reference_load(arena);
    bool is_done = true;
    if (argc == 2 && strcmp(argv[1], "man") == 0) {
        print_man_page(arena, &reference);
    } else if (argc == 2 && strcmp(argv[1], "markdown") == 0) {
        print_markdown_page(arena, &reference);
    } else if (argc == 3 && strcmp(argv[1], "examples") == 0) {
        LIST_EACH (entry, &reference) {
            if (is_done && has_picture(entry)) is_done = save_example(arena, entry, argv[2]);
        }
    } else {
        fputs("usage: publish man | markdown | examples FOLDER\n", stderr);
        is_done = false;
    }
    arena_free(arena);
    return is_done && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
