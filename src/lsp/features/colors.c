// Finds `#rrggbb` colours with the scanner alone, so that it works in a broken script too.
#include <math.h>

#include "lsp/places.h"
#include "lsp/request.h"
#include "syntax/parser/scanner.h"

static double channel(uint32_t color, int shift) {
    return (color >> shift & 0xff) / 255.0;
}

json_t *request_colors(Request *request) {
    json_t *colors = json_array();
    PositionCache cache = {0};
    Scanner scanner;
    Token token;
    scanner_open(&scanner, (Span){request->source, 0, request->source->size}, &request->names);
    for (scanner_next(&scanner, &token); token.kind != TOKEN_YYEOF;
         scanner_next(&scanner, &token)) {
        if (token.kind != TOKEN_COLOR) continue;
        uint32_t rgb = token.value.color;
        json_t *color = json_pack("{sf sf sf sf}", "red", channel(rgb, 16), "green",
                                  channel(rgb, 8), "blue", channel(rgb, 0), "alpha", 1.0);
        json_array_append_new(colors, json_pack("{so so}", "range",
                                                places_range(&cache, token.span), "color", color));
    }
    scanner_close(&scanner);
    return colors;
}

static unsigned byte_of(const json_t *color, const char *name) {
    return (unsigned)lround(255 *
                            fmin(fmax(json_number_value(json_object_get(color, name)), 0), 1));
}

json_t *request_color_text(Request *request) {
    const json_t *color = json_object_get(request->params, "color");
    return json_pack("[{so}]", "label",
                     json_sprintf("#%02x%02x%02x", byte_of(color, "red"), byte_of(color, "green"),
                                  byte_of(color, "blue")));
}
