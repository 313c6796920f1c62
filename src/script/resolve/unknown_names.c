// The message for an unknown name. It gives the sdfc spelling of another language's word, points at
// a declaration that is out of scope, or suggests the nearest known name.
#include "script/eval/eval.h"

// Each has its words between spaces.
static const struct {
    const char *words, *advice;
} hints[] = {
    {" True ", "in sdfc it is written `true`"},
    {" False ", "in sdfc it is written `false`"},
    {" null None nil undefined undef ", "in sdfc it is written `none`"},
    {" PI M_PI ", "in sdfc it is written `pi`"},
    {" iTime iGlobalTime u_time clock ", "in sdfc it is written `time`"},
    {" elif elseif elsif ", "in sdfc it is written `else if`"},
    {" lerp ", "in sdfc it is written `mix`"},
    {" frac ", "in sdfc it is written `fract`"},
    {" fmod ", "in sdfc it is written `mod`"},
    {" atan2 ", "in sdfc it is written `atan(y, x)`"},
    {" saturate ", "in sdfc it is written `clamp(x, 0, 1)`"},
    {" float2 ", "in sdfc it is written `vec2`"},
    {" float3 ", "in sdfc it is written `vec3`"},
    {" random rand ", "in sdfc it is written `hash`"},
    {" append push ", "in sdfc it is written `concat(list, [item])`"},
    {" echo ", "in sdfc it is written `print`"},
    {" cube ", "in sdfc it is written `box`"},
    {" square rectangle ", "in sdfc it is written `rect`"},
    {" linear_extrude ", "in sdfc it is written `extrude`"},
    {" rotate_extrude lathe ", "in sdfc it is written `revolve`"},
    {" subtract minus cut ", "in sdfc it is written `difference`"},
    {" intersect ", "in sdfc it is written `intersection`"},
    {" smooth_union blend merge ", "in sdfc it is written `union(blend: 0.2) { ... }`"},
    {" smin ", "in sdfc it is written `smooth_min`"},
    {" Math math np ", "maths needs no prefix: write `sin(x)` and `pi`"},
    {" NaN nan inf Infinity INFINITY ", "every number is finite; `1e9` serves for far away"},
    {" iMouse u_mouse ", "a `param` is a value that can be changed while the scene is shown"},
    {" iResolution u_resolution fragCoord gl_FragCoord ",
     "a script describes shapes, not pixels: port only the shader's `map`, and write `field(map)`"},
    {" color colour paint pigment ", "a material gives a shape its colour: `.matte(#ff8800)`"},
    {" red green blue white black grey gray yellow orange purple pink cyan magenta brown ",
     "colours have no names: write one as `#ff0000`"},
    {" light light_source ", "the lights are `sun`, `lamp`, `spot` and `ambient`"},
};

static const char *hint_for(Eval *eval, const Name *name) {
    const char *word = arena_format(eval->arena, " %s ", name->text);
    for (int i = 0; i < COUNT_OF(hints); i++)
        if (strstr(hints[i].words, word)) return hints[i].advice;
    return NULL;
}

static const char *nearest_name(Eval *eval, const Name *name, bool is_called) {
    // Names of the kind that is wanted come first, and so win a tie.
    Suggestion suggestion = {.word = name->text};
    for (int round = 0; round < 2; round++) {
        LIST_EACH (binding, &eval->bindings) {
            const Variable *variable = binding->variable;
            if (!variable || (binding->text[0] == '_' && variable->span.source->is_library))
                continue;
            if (((variable->function != NULL) == is_called) == (round == 0))
                suggestion_offer(&suggestion, binding->text);
        }
    }
    return suggestion_line(eval, &suggestion);
}

static const char *advice_for(Eval *eval, const Name *name, bool is_called) {
    if (name->id < eval->bindings.count && eval->bindings.items[name->id].text)
        return "\nit is declared in a block that has ended, or in a file that is not imported here";
    if (strcmp(name->text, "p") == 0)
        return "\nthe point is handed to a function, as in `field(p => length(p) - 1)`";
    const char *advice = hint_for(eval, name);
    return advice ? arena_format(eval->arena, "\n%s", advice) : nearest_name(eval, name, is_called);
}

static const Ast *declaration_of(const Name *name, const Enclosing *enclosing) {
    for (; enclosing; enclosing = enclosing->outer)
        LIST_EACH (statement, &enclosing->block->block.statements)
            if (ast_is_declaration(*statement) && (*statement)->declaration->name.name == name)
                return *statement;
    return NULL;
}

void unknown_name_report(Eval *eval, const Identifier *use, bool is_called,
                         const Enclosing *enclosing) {
    if (eval_diagnostics(eval)->error_count >= MAX_ERRORS) return;
    const Ast *later = declaration_of(use->name, enclosing);
    eval_report(eval, use->span, "unknown %s `%s`%s", is_called ? "function" : "name",
                use->name->text, later ? "" : advice_for(eval, use->name, is_called));
    if (later)
        diagnostics_note(eval_diagnostics(eval), later->declaration->name.span,
                         "it is only known below this statement%s",
                         is_called ? "; a `fn` is known in its whole block" : "");
}
