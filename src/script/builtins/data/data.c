// Reads a data file's text, and JSON.
#include "script/builtins/data/data.h"

#include <iconv.h>
#include <jansson.h>

#include "script/files.h"

// Returns how many bytes were converted, which is all of them unless one is invalid.
static size_t convert(Eval *eval, const char *encoding, const Source *file, Source *text) {
    size_t left = file->size, room = 4 * left;
    char *in = (char *)file->text, *start = arena_take(eval->arena, room + 1), *out = start;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        eval_fail(eval, "there is no encoding called \"%s\"\n`iconv -l` lists them", encoding);
    iconv(converter, &in, &left, &out, &room);
    iconv_close(converter);
    *out = '\0';
    if (strncmp(start, "\uFEFF", strlen("\uFEFF")) == 0) start += strlen("\uFEFF");
    *text = (Source){file->path, start, (uint32_t)(out - start)};
    return file->size - left;
}

const Source *data_read_text(Eval *eval, Value file, Value encoding) {
    const char *path = eval_find_file(eval, string_text(eval, file)), *fault;
    const Source *bytes = files_read(eval->scratch, path, &fault);
    if (!bytes) eval_fail(eval, "cannot read \"%s\": %s", path, fault);
    eval_spend(eval, bytes->size / 4);
    Source *text = ARENA_NEW(eval->arena, Source);
    const char *name = string_text(eval, encoding);
    bool is_whole = convert(eval, name, bytes, text) == bytes->size;
    text->path = path;
    uint32_t end = (uint32_t)strlen(text->text);
    if (!is_whole || end < text->size)
        eval_fail_at(eval, (Span){text, end, end},
                     "this file is not %s text\nsave it as UTF-8, or name its encoding, as in "
                     "`encoding: \"windows-1252\"` or `encoding: \"UTF-16\"`",
                     name);
    return text;
}

static Value value_of_json(Eval *eval, json_t *json);

static Value record_of_json(Eval *eval, json_t *object) {
    int count = 0;
    Value *items = list_items(eval, (int64_t)json_object_size(object));
    const Name **fields = HEAP_ARRAY(eval->heap, const Name *, json_object_size(object));
    const char *key;
    json_t *member;
    json_object_foreach (object, key, member) {
        fields[count] = names_intern(&eval->names, key, strlen(key));
        items[count++] = value_of_json(eval, member);
    }
    return record_of(eval, fields, items, count);
}

static Value value_of_json(Eval *eval, json_t *json) {
    if (json_is_object(json)) return record_of_json(eval, json);
    if (json_is_number(json)) return value_number(json_number_value(json));
    if (json_is_boolean(json)) return value_boolean(json_is_true(json));
    if (json_is_string(json))
        return string_of_bytes(eval, json_string_value(json), json_string_length(json));
    if (!json_is_array(json)) return value_none();
    Value *items = list_items(eval, (int64_t)json_array_size(json));
    for (size_t i = 0; i < json_array_size(json); i++)
        items[i] = value_of_json(eval, json_array_get(json, i));
    return list_of(eval, items, (int)json_array_size(json));
}

static void release(void *context) {
    json_t **document = context;
    json_decref(*document);
    *document = NULL;
}

Value data_read_json(Eval *eval, const Value *args) {
    const Source *source = data_read_text(eval, args[0], args[1]);
    // An error jumps past the release below, and leaves it to the arena.
    json_t **document = ARENA_NEW(eval->arena, json_t *);
    arena_defer(eval->arena, release, document);
    json_error_t error;
    *document =
        json_loadb(source->text, source->size,
                   JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    if (!*document) {
        uint32_t end =
            (uint32_t)error.position < source->size ? (uint32_t)error.position : source->size;
        eval_fail_at(eval, (Span){source, end - (end > 0), end}, "this is not JSON: %s",
                     error.text);
    }
    Value value = value_of_json(eval, *document);
    release(document);
    return value;
}

const Builtin data_builtins[] = {{"read_csv", data_read_csv}, {"read_json", data_read_json}, {0}};
