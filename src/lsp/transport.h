// JSON-RPC messages, each behind a Content-Length header.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum { TRANSPORT_MAX_MEGABYTES = 64 };

// Returns false once the input has ended or lost its framing. The message is NULL if its body is
// too long or is not JSON.
bool transport_read(FILE *in, json_t **message);

// Takes over the reference to the message. Any thread may call this.
void transport_write(FILE *out, json_t *message);

// A JSON string from text that may not be UTF-8, which jansson would refuse.
json_t *transport_string(const char *text);

static inline const char *json_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}
