// Translates the GLSL on standard input to the language that is named, so that the tests can try
// more of GLSL than today's templates use.
#include <stdio.h>
#include <string.h>

#include "script/files.h"
#include "shader/dialect/dialect.h"

int main(int count, char **arguments) {
    Arena *arena = arena_new();
    DialectKind kind = count > 1 && !strcmp(arguments[1], "hlsl") ? DIALECT_HLSL : DIALECT_WGSL;
    const char *fault = NULL;
    const Source *source = files_read(arena, "-", &fault);
    const char *text = source ? dialect_translate(arena, source->text, kind, "", &fault) : NULL;
    fprintf(text ? stdout : stderr, "%s\n", text ?: fault);
    int status = !text;
    arena_free(arena);
    return status;
}
