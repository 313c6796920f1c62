// `param` declarations, and the `-D name=value` that change them. A param is a uniform in formulas.
// The value after -D is read as an expression, so `45deg` and `#f80` work there too.
#include <ctype.h>

#include "script/eval/eval.h"
#include "syntax/parse.h"

static const char *const kind_names[] = {
    [PARAM_NUMBER] = "a number", [PARAM_BOOLEAN] = "`true` or `false`",
    [PARAM_VECTOR] = "a vector", [PARAM_COLOR] = "a colour, such as '#ff8800'",
    [PARAM_STRING] = "a string",
};

static bool defines(const char *define, const char *name) {
    return strcspn(define, "=") == strlen(name) && strncmp(define, name, strlen(name)) == 0;
}

static void set_value(Eval *eval, Param *param, Value value) {
    const char *what = arena_format(eval->arena, "`%s`", param->name);
    if (param->kind == PARAM_COLOR && value_is_number(value))
        value = value_list(eval, (Value[]){value, value, value}, 3);
    if (param->kind == PARAM_STRING)
        param->string = expect_string(eval, value, what);
    else if (param->kind == PARAM_BOOLEAN)
        param->values[0] = expect_boolean(eval, value, what);
    else if (param->kind == PARAM_NUMBER)
        param->values[0] = expect_number(eval, value, what);
    else
        expect_numbers(eval, value, param->width, param->values, what);
    value_to_node(eval, value); // It must be small enough for a uniform.
}

static int choice_named(const Param *param, const char *string) {
    for (int i = 0; i < param->choice_count; i++)
        if (strcmp(param->choices[i], string) == 0) return i;
    return -1;
}

static bool is_in_range(const Param *param) {
    if (param->choice_count) return choice_named(param, param->string) >= 0;
    // A host keeps the value as a float, and may hand back one that was rounded past an end.
    for (int i = 0; i < param->width && param->has_range; i++)
        if ((float)param->values[i] < (float)param->low ||
            (float)param->values[i] > (float)param->high)
            return false;
    return true;
}

static Param param_like(Eval *eval, const char *name, Span span, Value value) {
    Param param = {name, .width = 1, .span = span};
    int count = value_count(value);
    if (value_is_boolean(value)) {
        param.kind = PARAM_BOOLEAN;
    } else if (value.kind == VALUE_STRING) {
        param = (Param){param.name, PARAM_STRING, .is_fixed = true, .span = param.span};
    } else if (value_is_vector(value) && count >= 2 && count <= 4) {
        param.kind = value.is_color ? PARAM_COLOR : PARAM_VECTOR;
        param.width = count;
    } else if (!value_is_number(value)) {
        eval_fail(eval,
                  "a param is a number, a boolean, a vector of 2 to 4, a colour or a string, "
                  "and this is %s",
                  value_describe(eval, value));
    }
    set_value(eval, &param, value);
    return param;
}

static void set_choices(Eval *eval, Param *param, Value list) {
    if (value_count(list) < 1)
        eval_fail(eval, "a string's choices are a list of strings, such as `[\"M3\", \"M4\"]`");
    const char **choices = ARENA_ARRAY(eval->arena, const char *, value_count(list));
    for (param->choices = choices; param->choice_count < value_count(list);) {
        const char *choice =
            expect_string(eval, value_item(eval, list, param->choice_count), "each choice");
        eval_spend(eval, param->choice_count);
        if (choice_named(param, choice) >= 0) eval_fail(eval, "\"%s\" is listed twice", choice);
        choices[param->choice_count++] = choice;
    }
    if (!is_in_range(param))
        eval_fail(eval, "the value of `%s` is not among these choices", param->name);
}

#define ADVICE_ON_MENUS "\nthe choices of a menu are strings, as in `in [\"M3\", \"M4\"]`"

static void set_range(Eval *eval, Param *param, Value range) {
    if (param->kind == PARAM_BOOLEAN) eval_fail(eval, "a boolean has no range");
    int count = value_count(range);
    if (count != 2 && count != 3)
        eval_fail(eval, "a range is `[low, high]` or `[low, high, step]`%s",
                  count > 3 ? ADVICE_ON_MENUS : "");
    double numbers[3] = {0};
    expect_numbers(eval, range, count, numbers, "a range");
    value_to_node(eval, range);
    if (numbers[0] >= numbers[1]) eval_fail(eval, "a range goes from low to high");
    if (count == 3 && numbers[2] <= 0) eval_fail(eval, "a range's step must be above 0");
    if (numbers[2] > numbers[1] - numbers[0])
        eval_warn_at(eval, eval->now.span,
                     "this is a range from %g to %g, in steps of %g" ADVICE_ON_MENUS, numbers[0],
                     numbers[1], numbers[2]);
    param->has_range = true;
    param->low = numbers[0];
    param->high = numbers[1];
    param->step = numbers[2];
    if (!is_in_range(param))
        eval_fail(eval, "the value of `%s` is outside this range", param->name);
}

typedef struct {
    Param *param;
    const char *text;
} Define;

static void read_define(Eval *eval, void *context) {
    const Define *define = context;
    // The brackets let a vector be written as 1,2,3. A decimal comma then fails, as two numbers.
    const char *text = arena_format(eval->arena, "[%s]", define->text);
    Source source = {"-D", text, (uint32_t)strlen(text)};
    Diagnostics *diagnostics = eval_diagnostics(eval), kept = *diagnostics;
    *diagnostics = (Diagnostics){.arena = eval->arena};
    Ast *file =
        parse_source(arena_copy(eval->arena, &source, sizeof source), &eval->names, diagnostics);
    Code *code = resolve_file(eval, file, (VariableList){0}, &(VariableList){0});
    bool is_sound = diagnostics->error_count == 0 && file->block.statements.count == 1;
    *diagnostics = kept;
    if (!is_sound) eval_abandon(eval);
    Activation activation;
    activation_enter(eval, &activation, code, NULL);
    Value value = expression_run(eval, file->block.statements.items[0]);
    activation_leave(eval);
    set_value(eval, define->param, value_count(value) == 1 ? value_item(eval, value, 0) : value);
}

static void apply_define(Eval *eval, Param *param, const char *define) {
    const char *text = define + strlen(param->name);
    bool has_value = *text++ == '=';
    bool is_bare = has_value && param->kind == PARAM_STRING && text[0] != '"';
    if (is_bare) param->string = arena_format(eval->arena, "%s", text);
    bool is_read =
        is_bare || (has_value && eval_speculate(eval, read_define, &(Define){param, text}));
    if (is_read && is_in_range(param)) return;
    eval->script->has_bad_define = true;
    const char *wanted = kind_names[param->kind];
    if (param->kind == PARAM_VECTOR) wanted = arena_format(eval->arena, "%d numbers", param->width);
    if (is_read) wanted = arena_format(eval->arena, "from %g to %g", param->low, param->high);
    for (int i = 0; i < param->choice_count; i++)
        wanted = arena_format(eval->arena, "%s \"%s\"%s", i ? wanted : "one of", param->choices[i],
                              i + 1 < param->choice_count ? "," : "");
    eval_fail_at(eval, param->span, "-D %s: `%s` must be %s", define, param->name, wanted);
}

static Value add_param(Eval *eval, Param param) {
    param.slot = eval->uniforms.count;
    if (param.choice_count) param.values[0] = choice_named(&param, param.string);
    for (int i = 0; i < param.width; i++)
        LIST_PUSH(eval->arena, &eval->uniforms, (float)param.values[i]);
    LIST_PUSH(eval->arena, &eval->scene->params, param);
    if (param.kind == PARAM_STRING) return value_string(eval, param.string);
    const Node *uniform = ir_uniform(eval->graph, param.slot, param.width, param.name);
    map_put(eval->arena, &eval->params, uniform->id, map_number(eval->scene->params.count));
    Value value = value_of_node(eval, uniform);
    if (param.kind != PARAM_BOOLEAN) return value;
    Value half = value_of_node(eval, ir_number(eval->graph, 0.5));
    return logic_compare(eval, OPERATOR_GREATER, value, half);
}

void params_reserve_names(Eval *eval, const Ast *main_file) {
    LIST_EACH (statement, &main_file->block.statements) {
        if ((*statement)->kind != AST_PARAM) continue;
        Identifier *name = &(*statement)->declaration->name;
        if (!*eval_state(eval, name->name)) *eval_state(eval, name->name) = name;
    }
}

// The name for -D, the controls and the uniform. If another file's param has it, the name of this
// one's file goes before it.
static const char *claim_name(Eval *eval, const Identifier *declared) {
    const char *file = basename(declared->span.source->path);
    for (const Name *name = declared->name;;) {
        const Identifier **holder = (const Identifier **)eval_state(eval, name);
        if (!*holder) *holder = declared;
        if (*holder == declared) return name->text;
        if ((*holder)->span.source == declared->span.source && (*holder)->name == declared->name)
            eval_fail_at(eval, declared->span, "there is already a param named `%s`",
                         declared->name->text);
        char *text =
            arena_format(eval->arena, "%s%.*s_%s", isalpha((unsigned char)*file) ? "" : "file_",
                         (int)strcspn(file, "."), file, name->text);
        for (char *c = text; *c; c++)
            if (!isalnum((unsigned char)*c)) *c = '_';
        name = names_intern(&eval->names, text, strlen(text));
    }
}

Value params_declare(Eval *eval, const Declaration *declaration) {
    const char *name = claim_name(eval, &declaration->name);
    Value value = expression_run(eval, declaration->value);
    eval->now.span = declaration->value->span;
    Param param = param_like(eval, name, declaration->name.span, value);
    if (declaration->range) {
        Value range = expression_run(eval, declaration->range);
        eval->now.span = declaration->range->span;
        (param.kind == PARAM_STRING ? set_choices : set_range)(eval, &param, range);
    }
    const char *define = NULL;
    for (int i = 0; i < eval->options->define_count; i++)
        if (defines(eval->options->defines[i], param.name)) define = eval->options->defines[i];
    if (define) apply_define(eval, &param, define);
    return add_param(eval, param);
}

void params_check_defines(Eval *eval) {
    for (int i = 0; i < eval->options->define_count; i++) {
        const char *define = eval->options->defines[i];
        Suggestion suggestion = {arena_string(eval->arena, define, strcspn(define, "="))};
        bool is_known = false;
        LIST_EACH (param, &eval->scene->params) {
            is_known |= defines(define, param->name);
            suggestion_offer(&suggestion, param->name);
        }
        if (is_known) continue;
        eval->script->has_bad_define = true;
        eval_report(eval, (Span){0}, "-D %s: the script has no param named `%s`%s", define,
                    suggestion.word,
                    strchr(suggestion.word, '.')
                        ? "\nan imported param is set by its own name, without the one after `as`"
                        : suggestion_line(eval, &suggestion));
    }
}
