// Strings. One that is joined to takes the spare room after its bytes, if no other has, so a loop
// that builds a string copies each byte a few times only. Its characters are Unicode code points.
#include "base/utf8.h"
#include "script/eval/eval.h"

typedef struct {
    int used, capacity;
    char bytes[];
} StringBuffer;

struct String {
    const char *bytes; // With a NUL after them, unless they lie in a buffer.
    int size, length;  // In bytes, and in characters.
    StringBuffer *buffer;
    int *offsets; // Of each character and of the end, once one that is not ASCII has been indexed.
};

static Value keep(Eval *eval, String string) {
    String *kept = HEAP_ARRAY(eval->heap, String, 1);
    *kept = string;
    return (Value){.kind = VALUE_STRING, .string = kept};
}

static void check_size(Eval *eval, size_t size) {
    if (size > MAX_STRING_BYTES)
        eval_fail(eval, "a string cannot be longer than %d bytes", MAX_STRING_BYTES);
}

static String measure(Eval *eval, const char *text, size_t size) {
    check_size(eval, size);
    eval_spend(eval, (int64_t)size / 8);
    String string = {text, (int)size};
    for (const char *end = text + size; text < end; string.length++) utf8_next(&text, end);
    return string;
}

Value value_string(Eval *eval, const char *text) {
    return keep(eval, measure(eval, text, strlen(text)));
}

static const char *copy_bytes(Eval *eval, const char *bytes, size_t size) {
    eval_spend(eval, (int64_t)size / 64);
    return memcpy(heap_alloc(eval->heap, size + 1), bytes, size);
}

Value string_of_bytes(Eval *eval, const char *bytes, size_t size) {
    return keep(eval, measure(eval, copy_bytes(eval, bytes, size), size));
}

const char *string_text(Eval *eval, Value value) {
    const String *string = value.string;
    return string->buffer ? copy_bytes(eval, string->bytes, (size_t)string->size) : string->bytes;
}

int string_length(Value string) {
    return string.string->length;
}

bool string_equals(Value a, Value b) {
    return a.string->size == b.string->size &&
           memcmp(a.string->bytes, b.string->bytes, (size_t)a.string->size) == 0;
}

static Value append(Eval *eval, const String *string, const String *more) {
    int size = string->size + more->size;
    check_size(eval, (size_t)size);
    StringBuffer *buffer = string->buffer;
    if (!buffer || buffer->used != string->size || buffer->capacity < size) {
        eval_spend(eval, string->size / 64);
        buffer = heap_alloc(eval->heap, sizeof *buffer + 2 * (size_t)size);
        buffer->capacity = 2 * size;
        memcpy(buffer->bytes, string->bytes, (size_t)string->size);
    }
    eval_spend(eval, 1 + more->size / 64);
    memcpy(buffer->bytes + string->size, more->bytes, (size_t)more->size);
    buffer->used = size;
    return keep(eval, (String){buffer->bytes, size, string->length + more->length, buffer});
}

Value string_join(Eval *eval, Value string, Value more) {
    if (string.string->size == 0) return more;
    return append(eval, string.string, more.string);
}

Value string_slice(Eval *eval, Value value, int first, int end) {
    String *string = (String *)value.string;
    if (string->size == string->length)
        return string_of_bytes(eval, string->bytes + first, (size_t)(end - first));
    if (!string->offsets) {
        eval_spend(eval, string->length / 4);
        int *offsets = HEAP_ARRAY(eval->heap, int, string->length + 1);
        const char *at = string->bytes, *limit = at + string->size;
        for (int i = 1; i <= string->length; offsets[i++] = (int)(at - string->bytes))
            if (at < limit) utf8_next(&at, limit);
        string->offsets = offsets;
    }
    return string_of_bytes(eval, string->bytes + string->offsets[first],
                           (size_t)(string->offsets[end] - string->offsets[first]));
}
