// The framing of the Language Server Protocol: header lines, an empty line, then as many bytes of
// JSON as Content-Length said. jansson reads the body straight from the stream, so a header that
// lies about the length costs no memory.
#include "lsp/transport.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

enum { LONGEST_HEADER = 1024 };

// The length of the body, or -1 if the headers give none that can be used.
static long read_headers(FILE *in) {
    static const char field[] = "Content-Length:";
    long length = -1;
    for (char line[LONGEST_HEADER]; fgets(line, sizeof line, in) && strchr(line, '\n');) {
        if (!strcmp(line, "\r\n") || !strcmp(line, "\n")) return length;
        if (strncasecmp(line, field, strlen(field)) != 0) continue;
        char *digits = line + strlen(field), *end = NULL;
        length = strtol(digits, &end, 10);
        if (end == digits || end[strspn(end, " \r\n")]) return -1;
    }
    return -1;
}

typedef struct {
    FILE *in;
    size_t left;
} Body;

static size_t read_body(void *buffer, size_t size, void *context) {
    Body *body = context;
    size = fread(buffer, 1, size < body->left ? size : body->left, body->in);
    body->left -= size;
    return size;
}

bool transport_read(FILE *in, json_t **message) {
    long length = read_headers(in);
    if (length < 0) return false;
    Body body = {in, (size_t)length};
    bool fits = length <= (long)TRANSPORT_MAX_MEGABYTES << 20;
    *message = fits ? json_load_callback(read_body, &body, JSON_ALLOW_NUL, NULL) : NULL;
    if (*message) return true;

    for (char rest[BUFSIZ]; read_body(rest, sizeof rest, &body);) continue;
    return !body.left;
}

void transport_write(FILE *out, json_t *message) {
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    char *text = json_dumps(message, JSON_COMPACT);
    // One call holds the stream's lock throughout, so two threads' messages cannot mix.
    if (text) fprintf(out, "Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    fflush(out);
    free(text);
    json_decref(message);
}

json_t *transport_string(const char *text) {
    char *safe = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&safe, &size);
    if (!stream) return json_string("");
    utf8_print_safely(stream, text, strlen(text));
    fclose(stream);
    json_t *string = json_stringn(safe, size);
    free(safe);
    return string;
}
