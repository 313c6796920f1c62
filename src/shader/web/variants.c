// The variants are the leaves of a decision tree, since one param can decide whether another steers
// the script. The tree grows a level at a time, so any params that it lacks room for are the last.
#include "shader/web/variants.h"

#include <jansson.h>
#include <stdlib.h>

const Switch *variant_switch(const Variant *variant, const Param *param) {
    LIST_EACH (each, &variant->switches)
        if (strcmp(each->name, param->name) == 0) return each;
    return NULL;
}

static int value_count(const Param *param) {
    return !param ? 1 : param->kind == PARAM_BOOLEAN ? 2 : param->choice_count;
}

static const Param *next_switch(const Variant *variant) {
    LIST_EACH (param, &variant->scene->params)
        if (param->is_fixed && value_count(param) > 0 && !variant_switch(variant, param))
            return param;
    return NULL;
}

// After -D a string stands as it is, unless it starts with a quote.
static const char *define_of(Arena *arena, const Param *param, int value) {
    const char *text = param->choices ? param->choices[value] : value ? "true" : "false";
    if (text[0] != '"') return arena_format(arena, "%s=%s", param->name, text);
    json_t *string = json_string_nocheck(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    const char *define = arena_format(arena, "%s=%s", param->name, quoted ? quoted : text);
    free(quoted);
    json_decref(string);
    return define;
}

static Variant branch(Arena *arena, const Variant *parent, const Param *param, int value) {
    Variant child = {parent->scene};
    LIST_EACH (each, &parent->switches) LIST_PUSH(arena, &child.switches, *each);
    LIST_EACH (define, &parent->defines) LIST_PUSH(arena, &child.defines, *define);
    LIST_PUSH(arena, &child.switches, (Switch){param->name, (int)param->values[0]});
    LIST_PUSH(arena, &child.defines, define_of(arena, param, value));
    return child;
}

// The parent keeps its scene and its place, and its other values are added at the end.
static void split(Arena *arena, Variants *variants, int index, ScriptOptions options) {
    Variant parent = variants->list.items[index];
    const Param *param = next_switch(&parent);
    for (int value = 0; param && value < value_count(param); value++) {
        Variant child = branch(arena, &parent, param, value);
        if (value == (int)param->values[0]) {
            variants->list.items[index] = child;
            continue;
        }
        options.defines = child.defines.items;
        options.define_count = child.defines.count;
        Script *script = script_compile(&options);
        LIST_PUSH(arena, &variants->scripts, script);
        child.scene = script->scene;
        if (child.scene)
            LIST_PUSH(arena, &variants->list, child);
        else
            variants->warning =
                arena_format(arena, "the script has an error with -D %s, so the page lacks that",
                             define_of(arena, param, value));
    }
}

Variants variants_new(Arena *arena, const Script *script, const ScriptOptions *options) {
    // Standard input cannot be read again.
    ScriptOptions again = *options;
    again.text = script->source->text;
    again.text_size = script->source->size;
    again.print_to = again.ast_to = NULL;
    Variants variants = {0};
    Variant root = {script->scene};
    for (int i = 0; i < options->define_count; i++)
        LIST_PUSH(arena, &root.defines, options->defines[i]);
    LIST_PUSH(arena, &variants.list, root);
    for (;;) {
        const Param *next = NULL;
        int count = variants.list.count, wanted = 0;
        LIST_EACH (variant, &variants.list) {
            if (!next) next = next_switch(variant);
            wanted += value_count(next_switch(variant));
        }
        if (next && wanted > MAX_VARIANTS)
            variants.warning = arena_format(arena,
                                            "a page holds %d combinations of switches and menus, "
                                            "so those from `%s` on are built in",
                                            MAX_VARIANTS, next->name);
        if (!next || wanted > MAX_VARIANTS) return variants;
        for (int i = 0; i < count; i++) split(arena, &variants, i, again);
    }
}

void variants_free(Variants *variants) {
    LIST_EACH (script, &variants->scripts) script_free(*script);
}
