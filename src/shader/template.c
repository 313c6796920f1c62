// The template files are built into the program as one string. Settings are pasted in as they are
// and never read again, so nothing that a script holds can act as a directive.
#include "shader/template.h"

#include <assert.h>

static const char templates[] =
#include "shader/templates.inc"
    ;

static const char name_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";

void template_set(Template *template, const char *name, const char *value) {
    map_put(template->arena, &template->settings, hash_bytes(name, strlen(name)), value);
}

void template_number(Template *template, const char *name, int value) {
    template_set(template, name, arena_format(template->arena, "%d", value));
}

void template_flag(Template *template, const char *name, bool is_on) {
    template_set(template, name, is_on ? "on" : "");
}

// The setting whose name starts here.
static const char *setting(const Template *template, const char *name) {
    const char *value = map_get(&template->settings, hash_bytes(name, strspn(name, name_letters)));
    return value ? value : "";
}

bool template_is_set(const Template *template, const char *name) {
    return *setting(template, name) != '\0';
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// Each line of the value is indented like the line that it is pasted into.
static void paste(Text *text, const char *value, const char *line) {
    for (; *value; value++) {
        if (*value == '\n' && !value[1]) break;
        text_append(text, value, 1);
        if (*value == '\n') text_append(text, line, strspn(line, " "));
    }
}

// A line that is left with nothing but its indentation is dropped.
static void fill_line(const Template *template, Text *text, const char *line) {
    int start = text->chars.count, indent = (int)strspn(line, " ");
    for (const char *c = line; *c != '\n';) {
        if (*c != '$') {
            text_append(text, c++, 1);
            continue;
        }
        int braces = c[1] == '{';
        const char *name = c + 1 + braces;
        paste(text, setting(template, name), line);
        c = name + strspn(name, name_letters) + braces;
    }
    if (*line != '\n' && text->chars.count == start + indent)
        text->chars.count = start;
    else
        text_add(text, "\n");
}

// Each open `@if` has a bit in `skipped`, the innermost the lowest.
static unsigned follow_directive(const Template *template, const char *line, unsigned skipped) {
    if (starts_with(line, "@if ")) return skipped << 1 | !template_is_set(template, line + 4);
    if (starts_with(line, "@unless ")) return skipped << 1 | template_is_set(template, line + 8);
    if (starts_with(line, "@else")) return skipped ^ 1;
    if (starts_with(line, "@end")) return skipped >> 1;
    return skipped;
}

const char *template_fill(const Template *template, const char *section) {
    const char *line = strstr(templates, arena_format(template->arena, "@section %s\n", section));
    assert(line);
    Text text = {.arena = template->arena};
    unsigned skipped = 0;
    while (*(line = strchr(line, '\n') + 1) && !starts_with(line, "@section ")) {
        if (*line == '@')
            skipped = follow_directive(template, line, skipped);
        else if (!skipped)
            fill_line(template, &text, line);
    }
    // The blank line before the next section belongs to neither.
    while (text.chars.count > 1 && starts_with(&text.chars.items[text.chars.count - 2], "\n") &&
           text.chars.items[text.chars.count - 1] == '\n')
        text.chars.count--;
    return text_string(&text);
}

const char *template_phrase(const Template *template, const char *section) {
    const char *text = template_fill(template, section);
    return arena_string(template->arena, text, strlen(text) - 1);
}
