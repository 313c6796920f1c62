// A function's parameters: their kinds and types, the C function behind a built-in, and the check
// of an argument against its type.
#include <math.h>

#include "script/eval/eval.h"

static const struct {
    const char *word, *description;
} types[TYPE_COUNT] = {
    [TYPE_NUMBER] = {"number", "a number"},
    [TYPE_ANGLE] = {"angle", "an angle, such as `45deg`"},
    [TYPE_BOOL] = {"bool", "`true` or `false`"},
    [TYPE_STRING] = {"string", "a string"},
    [TYPE_VEC2] = {"vec2", "a list of 2 numbers, such as `[1, 2]`"},
    [TYPE_VEC3] = {"vec3", "a list of 3 numbers, such as `[1, 2, 3]`"},
    [TYPE_COLOR] = {"color", "a colour, such as `#ff8800`, `[1, 0.2, 0]` or one number for grey"},
    [TYPE_LIST] = {"list", "a list"},
    [TYPE_RECORD] = {"record", "a record, such as `record(pitch: 0.5)`"},
    [TYPE_FUNCTION] = {"function", "a function, such as `p => p.x`"},
    [TYPE_SHAPE] = {"shape", "a shape"},
    [TYPE_FLAT] = {"flat", "a flat shape, such as `circle()`"},
};

static Type type_named(Eval *eval, const Identifier *word) {
    if (!word->name) return TYPE_ANY;
    for (Type type = TYPE_NUMBER; type < TYPE_COUNT; type++)
        if (strcmp(types[type].word, word->name->text) == 0) return type;
    eval_report(eval, word->span,
                "unknown type `%s`\nthe types are number, angle, bool, string, vec2, vec3, color, "
                "list, record, function, shape and flat",
                word->name->text);
    return TYPE_ANY;
}

static BuiltinFunction *builtin_named(Eval *eval, const Identifier *name) {
    static const Builtin *const tables[] = {maths_builtins,   core_builtins,  shape_builtins,
                                            shading_builtins, text_builtins,  data_builtins,
                                            sampled_builtins, making_builtins};
    for (int i = 0; i < COUNT_OF(tables); i++)
        for (const Builtin *builtin = tables[i]; builtin->name; builtin++)
            if (strcmp(builtin->name, name->name->text) == 0) return builtin->function;
    eval_fail_at(eval, name->span, "the built-in `%s` is missing", name->name->text);
}

void signature_resolve(Eval *eval, Code *code) {
    const AstFunction *function = code->ast;
    code->rest = -1;
    code->types = ARENA_ARRAY(eval->arena, Type, function->parameters.count);
    for (int i = 0; i < function->parameters.count; i++) {
        const AstParameter *parameter = &function->parameters.items[i];
        code->types[i] = type_named(eval, &parameter->type);
        if (parameter->is_rest)
            code->rest = i;
        else if (!parameter->is_named_only && code->rest < 0)
            code->positional_count++;
    }
    const Ast *body = function->body;
    if (body->kind != AST_NAME || !body->span.source->is_library ||
        strcmp(body->name.name->text, "builtin") != 0)
        return;
    const char *name = function->name.name->text;
    code->makes_record = strcmp(name + (*name == '_'), "record") == 0;
    if (!code->makes_record) code->builtin = builtin_named(eval, &function->name);
}

static bool is_vector_of(Value value, int count) {
    return value_is_vector(value) && value_count(value) == count;
}

static bool has_type(Eval *eval, Value value, Type type) {
    switch (type) {
    case TYPE_NUMBER:
    case TYPE_ANGLE: return value_is_number(value);
    case TYPE_BOOL: return value_is_boolean(value);
    case TYPE_STRING: return value.kind == VALUE_STRING;
    case TYPE_VEC2: return is_vector_of(value, 2);
    case TYPE_VEC3: return is_vector_of(value, 3);
    case TYPE_COLOR: return value_is_number(value) || is_vector_of(value, 3);
    case TYPE_LIST: return value_count(value) >= 0;
    case TYPE_RECORD: return value_is_record(value);
    case TYPE_FUNCTION: return value.kind == VALUE_FUNCTION;
    case TYPE_SHAPE: return value_holds_shapes(eval, value);
    case TYPE_FLAT:
        return value_holds_shapes(eval, value) && shape_hook_is_flat(expect_shape(eval, value, ""));
    default: return true;
    }
}

// Angles that the library hands on were looked at when the user passed them.
static void warn_of_degrees(Eval *eval, Value angle, Span span) {
    if (!span.source || span.source->is_library) return;
    angle = params_peek(eval, angle);
    if (angle.kind != VALUE_NUMBER || fabs(angle.number) <= 2 * M_PI ||
        fmod(angle.number, 0.5) != 0)
        return;
    // One warning is enough for an angle that is handed on from call to call.
    if (!angle.is_literal && angle.number == eval->warned_angle) return;
    eval->warned_angle = angle.number;
    eval_warn_at(eval, span,
                 "angles are in radians, so %g is more than a full turn\n"
                 "for degrees write `%gdeg`",
                 angle.number, angle.number);
}

const char *signature_advice(Eval *eval, const Code *code, int parameter, Value value) {
    Type type = code->types[parameter];
    const Name *name = code->ast->name.name;
    if (type == TYPE_SHAPE && parameter == 0)
        return arena_format(eval->arena, "\nwrite `sphere(1).%s(...)`, or `%s(...) { sphere(1) }`",
                            name->text, name->text);
    if (type == TYPE_ANGLE && is_vector_of(value, 3))
        return "\nturns about several axes are named, as in `rotate(x: 10deg, y: 20deg)`";
    return "";
}

Value signature_check(Eval *eval, const Code *code, int parameter, Value value, Span span) {
    Type type = code->types[parameter];
    if (!has_type(eval, value, type))
        eval_fail_at(eval, span, "`%s` of %s must be %s, not %s%s%s",
                     code->ast->parameters.items[parameter].name.name->text, code_title(eval, code),
                     types[type].description, value_describe(eval, value),
                     value.kind == VALUE_FUNCTION && span.source && !span.source->is_library
                         ? unknown_name_for_function(eval, span)
                         : signature_advice(eval, code, parameter, value),
                     code_signature(eval, code));
    if (type == TYPE_ANGLE) warn_of_degrees(eval, value, span);
    if ((type != TYPE_SHAPE && type != TYPE_FLAT) || parameter == code->rest) return value;
    return value_shape(expect_shape(eval, value, ""));
}
