// The grammar is that of SVG 1.1, section 8.3, and arcs follow its appendix F.6.
#include "io/drawing/path.h"

#include <glib.h>
#include <math.h>

// A straight piece strays from its curve by at most this share of the curve's length.
#define FLATNESS 2e-5
#define LARGEST_NUMBER 1e12

typedef struct {
    Arena *arena;
    Polylines *lines;
    const char *at;
    const char *missing; // What was expected at `at`, once something was not there.
    Vec2 pen, start;
    Vec2 control; // The last one, if `curve_degree` is not 0.
    int curve_degree, point_count;
    bool is_open; // The last of the lines can be added to.
} Parser;

static void skip_separators(Parser *parser) {
    parser->at += strspn(parser->at, " \t\r\n\f,");
}

static double read_number(Parser *parser) {
    skip_separators(parser);
    char *end = (char *)parser->at;
    bool may_be = *parser->at && strchr("+-.0123456789", *parser->at);
    double number = may_be ? g_ascii_strtod(parser->at, &end) : NAN;
    if (parser->missing || end == parser->at || !(fabs(number) < LARGEST_NUMBER)) {
        parser->missing = parser->missing ?: "a number";
        return 0;
    }
    parser->at = end;
    return number;
}

// Flags need nothing between them.
static bool read_flag(Parser *parser) {
    skip_separators(parser);
    if (*parser->at != '0' && *parser->at != '1') parser->missing = parser->missing ?: "0 or 1";
    return !parser->missing && *parser->at++ == '1';
}

static Vec2 read_point(Parser *parser, Vec2 origin) {
    double x = read_number(parser);
    return origin + (Vec2){x, read_number(parser)};
}

static void line_to(Parser *parser, Vec2 point) {
    if (!parser->is_open) {
        Polyline line = {0};
        LIST_PUSH(parser->arena, &line, parser->start = parser->pen);
        LIST_PUSH(parser->arena, parser->lines, line);
        parser->is_open = true;
    }
    LIST_PUSH(parser->arena, &parser->lines->items[parser->lines->count - 1], point);
    parser->pen = point;
    parser->point_count++;
}

static void cubic_to(Parser *parser, Vec2 b, Vec2 c, Vec2 d) {
    Vec2 a = parser->pen;
    double length = vec2_length(b - a) + vec2_length(c - b) + vec2_length(d - c);
    double bend = fmax(vec2_length(a - 2 * b + c), vec2_length(b - 2 * c + d));
    int count = length > 0 ? (int)ceil(sqrt(0.75 * bend / (FLATNESS * length))) : 1;
    for (int i = 1; i < count; i++) {
        double t = (double)i / count, s = 1 - t;
        line_to(parser, s * s * s * a + 3 * s * t * (s * b + t * c) + t * t * t * d);
    }
    line_to(parser, d);
}

// A smooth curve mirrors the last control of one of its own degree.
static void read_curve(Parser *parser, Vec2 origin, int degree, bool is_smooth) {
    Vec2 from = parser->pen;
    Vec2 first = !is_smooth                       ? read_point(parser, origin)
                 : parser->curve_degree == degree ? 2 * from - parser->control
                                                  : from;
    parser->control = degree == 3 ? read_point(parser, origin) : first;
    Vec2 to = read_point(parser, origin);
    if (degree == 3)
        cubic_to(parser, first, parser->control, to);
    else
        cubic_to(parser, (from + 2 * first) / 3, (to + 2 * first) / 3, to);
}

static Vec2 turned(Vec2 point, double angle) {
    return cos(angle) * point + sin(angle) * (Vec2){-point[1], point[0]};
}

// The arc is worked out where its ellipse is the unit circle.
static void read_arc(Parser *parser, Vec2 origin) {
    Vec2 radii = read_point(parser, (Vec2){0, 0});
    double tilt = read_number(parser) * M_PI / 180;
    bool is_large = read_flag(parser), is_positive = read_flag(parser);
    Vec2 from = parser->pen, to = read_point(parser, origin);
    radii = (Vec2){fabs(radii[0]), fabs(radii[1])};
    Vec2 half = turned((to - from) / 2, -tilt) / radii;
    double reach = vec2_length(half);
    if (reach > 1e-12 && reach < LARGEST_NUMBER) {
        if (reach > 1) radii *= reach, half /= reach, reach = 1;
        double sweep = is_large ? 2 * (M_PI - asin(reach)) : 2 * asin(reach);
        double way = is_positive ? 1 : -1;
        Vec2 spoke = turned(half / reach, -way * (M_PI + sweep) / 2);
        int count = (int)ceil(sqrt(fmax(sweep, sweep * sweep) / (8 * FLATNESS)));
        for (int i = 1; i < count; i++)
            line_to(parser,
                    from + turned((turned(spoke, way * sweep * i / count) - spoke) * radii, tilt));
    }
    line_to(parser, to);
}

static void close_path(Parser *parser) {
    line_to(parser, parser->start);
    parser->lines->items[parser->lines->count - 1].is_closed = true;
    parser->is_open = false;
}

static void run_command(Parser *parser, char command) {
    Vec2 pen = parser->pen, origin = g_ascii_islower(command) ? pen : (Vec2){0, 0};
    char kind = g_ascii_toupper(command);
    int degree = strchr("CS", kind) ? 3 : strchr("QT", kind) ? 2 : 0;
    switch (kind) {
    case 'M':
        parser->pen = parser->start = read_point(parser, origin);
        parser->is_open = false;
        break;
    case 'L': line_to(parser, read_point(parser, origin)); break;
    case 'H': line_to(parser, (Vec2){origin[0] + read_number(parser), pen[1]}); break;
    case 'V': line_to(parser, (Vec2){pen[0], origin[1] + read_number(parser)}); break;
    case 'A': read_arc(parser, origin); break;
    case 'Z': close_path(parser); break;
    default: read_curve(parser, origin, degree, kind == 'S' || kind == 'T');
    }
    parser->curve_degree = degree;
}

// Further numbers repeat a command, and those after a move are lines.
static char next_command(Parser *parser, char last) {
    const char *commands = last ? "MmLlHhVvCcSsQqTtAaZz" : "Mm";
    if (strchr(commands, *parser->at)) return *parser->at++;
    if (!last) parser->missing = "`M`";
    if (last == 'Z' || last == 'z' || (last && g_ascii_isalpha(*parser->at)))
        parser->missing = "one of the commands M, L, H, V, C, S, Q, T, A and Z";
    return (char)(last == 'M' ? 'L' : last == 'm' ? 'l' : last);
}

const char *path_parse(Arena *arena, const char *data, Polylines *lines) {
    Parser parser = {arena, lines, data};
    char command = 0;
    for (skip_separators(&parser); *parser.at && !parser.missing; skip_separators(&parser)) {
        command = next_command(&parser, command);
        if (!parser.missing) run_command(&parser, command);
        if (parser.point_count > DRAWING_MAX_POINTS) return "it has too many curves";
    }
    if (!parser.missing) return NULL;
    if (!*parser.at) return arena_format(arena, "expected %s at the end", parser.missing);
    return arena_format(arena, "expected %s at character %d", parser.missing,
                        (int)(parser.at - data) + 1);
}
