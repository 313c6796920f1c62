// A slider snaps to short decimals, so that the text that is shown is exactly the value drawn.
#include "script/slider.h"

#include <math.h>

#include "syntax/parser/scanner.h"

// A range with no step of its own gets at least this many.
enum { MIN_STEPS = 200 };

// Whether a number in the rest of the param's line ends in `deg`.
static bool is_in_degrees(Arena *arena, const Param *param) {
    Span rest = {param->span.source, param->span.end,
                 source_line(param->span.source, param->span.start).end};
    Scanner scanner;
    Token token;
    bool is_found = false;
    scanner_open(&scanner, rest, &(Names){arena});
    for (scanner_next(&scanner, &token); token.kind != TOKEN_YYEOF && token.kind != ';';
         scanner_next(&scanner, &token))
        is_found |= token.kind == TOKEN_NUMBER && rest.source->text[token.span.end - 1] == 'g';
    scanner_close(&scanner);
    return is_found;
}

static void choose_step(Slider *slider, const Param *param, double size) {
    double span = slider->high - slider->low, unit = slider->is_angle ? M_PI / 180 : 1;
    // A whole number that is built in is most likely a count.
    bool is_count = param->is_fixed && span > 1 && fmod(size, 1) == 0 && fmod(slider->low, 1) == 0;
    slider->step = param->step ? param->step : is_count;
    slider->origin = slider->step ? slider->low : 0;
    if (!slider->step) slider->step = unit * pow(10, floor(log10(span / unit / MIN_STEPS)));
}

// With no stated range, a slider reaches twice the value. A positive number stays positive.
Slider slider_of(Arena *arena, const Param *param) {
    double size = 0;
    for (int i = 0; i < param->width; i++) size = fmax(size, fabs(param->values[i]));
    if (param->kind == PARAM_COLOR) return (Slider){.high = fmax(size, 1)};
    Slider slider = {is_in_degrees(arena, param), param->low, param->high};
    if (!param->has_range) {
        slider.high = size > 0 ? 2 * size : slider.is_angle ? M_PI : 1;
        slider.low = param->kind == PARAM_NUMBER && param->values[0] > 0 ? 0 : -slider.high;
    }
    choose_step(&slider, param, size);
    return slider;
}
