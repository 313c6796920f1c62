// The fixed text of shaders and of the page, from the files in templates/.
//
// A line `@section NAME` starts a piece. In a piece, `$name` or `${name}` stands for a setting, and
// the lines from `@if name` to `@else` or `@end` are kept if that setting is not empty; `@unless`
// is the opposite. A line that starts with `@@` is a remark for maintainers.
#pragma once

#include "base/map.h"
#include "shader/print/text.h"

// A zeroed one, with its arena, has no settings.
typedef struct {
    Arena *arena;
    Map settings;
} Template;

void template_set(Template *template, const char *name, const char *value);
void template_number(Template *template, const char *name, int value);
void template_flag(Template *template, const char *name, bool is_on);

bool template_is_set(const Template *template, const char *name);

const char *template_fill(const Template *template, const char *section);

// The same without the last newline.
const char *template_phrase(const Template *template, const char *section);
