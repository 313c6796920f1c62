// The cards of text: a broken save's errors at the top left, a passing message at the bottom, and
// the help in the middle. Each is as large as its lines, which are wrapped to the room there is.
#include "base/utf8.h"
#include "preview/app.h"

enum { MAX_LINE_BYTES = 2048, TAB_WIDTH = 4, HELP_KEYS_WIDTH = 92, HELP_COLUMN_WIDTH = 340 };

typedef struct {
    const char *text;
    uint32_t color;
} Line;

typedef struct {
    Font font;
    LIST(Line) lines;
    float width, height; // With the margins.
} Block;

// Whether this is the line of marks under a span.
static bool is_marks(const char *line) {
    return strchr(line, '^') && strstr(line, " | ") && !line[strspn(line, " |^~")];
}

static uint32_t color_of(const char *line) {
    if (strstr(line, "error: ")) return COLOR_ERROR;
    if (strstr(line, "warning: ")) return COLOR_ACCENT;
    if (strstr(line, "note: ")) return COLOR_FAINT;
    return is_marks(line) ? COLOR_ERROR : COLOR_TEXT;
}

static const char *take_line(Arena *arena, const char **text) {
    char line[MAX_LINE_BYTES + TAB_WIDTH];
    size_t size = 0;
    for (; **text && **text != '\n'; (*text)++) {
        if (size >= MAX_LINE_BYTES) continue;
        do line[size++] = (char)(**text == '\t' ? ' ' : **text);
        while (**text == '\t' && size % TAB_WIDTH);
    }
    *text += **text == '\n';
    return arena_string(arena, line, size);
}

// Breaks after a space where one is near.
static size_t wrap_at(Canvas *canvas, Font font, const char *line, float width) {
    size_t size = canvas_text_fit(canvas, font, line, width);
    if (size >= strlen(line)) return strlen(line);
    const char *space = memrchr(line + size / 2, ' ', size - size / 2);
    return space ? (size_t)(space + 1 - line) : size;
}

static Block lay_out(App *app, Font font, const char *text, float max_width, float max_height) {
    const float margins = 2 * CARD_GAP;
    Block block = {font, .height = margins - 8};
    while (*text && block.height + LINE_HEIGHT <= max_height) {
        const char *line = take_line(app->scratch, &text);
        uint32_t color = color_of(line);
        while (*line && block.height + LINE_HEIGHT <= max_height) {
            size_t size = wrap_at(app->canvas, font, line, max_width - margins);
            const char *piece = arena_string(app->scratch, line, size);
            LIST_PUSH(app->scratch, &block.lines, (Line){piece, color});
            block.width = fmaxf(block.width, canvas_text_width(app->canvas, font, piece) + margins);
            block.height += LINE_HEIGHT;
            line += size;
        }
    }
    return block;
}

static void draw_block(App *app, Block block, float x, float y) {
    if (!block.lines.count) return;
    canvas_box(app->canvas, (Rect){x, y, block.width, block.height}, CARD_RADIUS, COLOR_CARD);
    Point at = {x + CARD_GAP, y + CARD_GAP - 4};
    LIST_EACH (line, &block.lines) {
        canvas_text(app->canvas, block.font, at, line->color, line->text);
        at.y += LINE_HEIGHT;
    }
}

static const char *skip_characters(const char *text, int count) {
    const char *end = text + strlen(text);
    while (count-- > 0 && text < end) utf8_next(&text, end);
    return text;
}

// The gutter, and then `count` characters from the `first` after it.
static void print_span(FILE *stream, const char *line, int gutter, int first, int count) {
    const char *start = skip_characters(line, gutter + first);
    fprintf(stream, "%.*s%.*s\n", gutter, line, (int)(skip_characters(start, count) - start),
            start);
}

// Wrapping would part a line of the script from its marks, so both are cut to the part around
// the first mark.
static const char *fit_excerpts(Arena *arena, const char *text, int columns) {
    char *fitted;
    size_t size;
    FILE *stream = open_memstream(&fitted, &size);
    while (*text) {
        const char *line = take_line(arena, &text), *rest = text, *marks = take_line(arena, &rest);
        if (!is_marks(marks)) {
            fprintf(stream, "%s\n", line);
            continue;
        }
        int gutter = (int)strcspn(marks, "|") + 2, count = SDL_max(columns - gutter, 1);
        int first = SDL_max((int)strcspn(marks, "^") - gutter - count * 2 / 3, 0);
        if (!*skip_characters(line, columns)) first = 0;
        print_span(stream, line, gutter, first, count);
        print_span(stream, marks, gutter, first, count);
        text = rest;
    }
    fclose(stream);
    text = arena_string(arena, fitted, size);
    free(fitted);
    return text;
}

static void draw_error(App *app) {
    float width = fmaxf(panel_place(app).x, app->window.w * 0.6F) - 2 * CARD_GAP;
    float advance = fmaxf(canvas_text_width(app->canvas, FONT_CODE, "0123456789") / 10, 1);
    const char *text =
        fit_excerpts(app->scratch, app->error, (int)((width - 2 * CARD_GAP) / advance) - 1);
    Block block = lay_out(app, FONT_CODE, text, width, timeline_place(app).y - 2 * CARD_GAP);
    draw_block(app, block, CARD_GAP, CARD_GAP);
}

// It is centred in the window, or beside the panel if that reaches down so far.
static void draw_message(App *app, const char *text) {
    Rect panel = panel_place(app);
    float bottom = timeline_place(app).y - CARD_GAP, room = app->window.w;
    Block block = lay_out(app, FONT_PLAIN, text, room - 2 * CARD_GAP, app->window.h / 2);
    if (panel.y + panel.h > bottom - block.height && panel.x > room / 2) {
        room = panel.x;
        block = lay_out(app, FONT_PLAIN, text, room - 2 * CARD_GAP, app->window.h / 2);
    }
    draw_block(app, block, roundf((room - block.width) / 2), bottom - block.height);
}

typedef struct {
    const char *keys, *meaning;
} HelpLine;

typedef LIST(HelpLine) HelpLines;

static HelpLines help_lines(App *app, float width) {
    HelpLines lines = {0};
    const char *keys, *meaning;
    for (int i = 0; keys_help_line(i, &keys, &meaning); i++) {
        Block block = lay_out(app, FONT_PLAIN, meaning, width + 2 * CARD_GAP, INFINITY);
        for (int j = 0; j < block.lines.count; j++)
            LIST_PUSH(app->scratch, &lines, (HelpLine){j ? "" : keys, block.lines.items[j].text});
    }
    return lines;
}

// The lines of the present page. If others follow, its last line says so.
static HelpLines help_page(App *app, HelpLines lines, int room) {
    int first = lines.count > room && app->help_first < lines.count ? app->help_first : 0;
    HelpLines page = {.items = lines.items + first, .count = SDL_min(lines.count - first, room)};
    app->help_next = first + room < lines.count ? first + room - 1 : 0;
    if (app->help_next) page.items[room - 1] = (HelpLine){"H", "more…"};
    return page;
}

// A window too low for one column gets as many as it is wide enough for, and then pages.
static void draw_help(App *app) {
    const float pitch = LINE_HEIGHT + 1, margin = CARD_GAP;
    float width = app->window.w - 2 * margin, column_width = fminf(HELP_COLUMN_WIDTH, width);
    int max_rows = SDL_max((int)((app->window.h - 2 * margin) / pitch), 2);
    int max_columns = SDL_max((int)(width / HELP_COLUMN_WIDTH), 1);
    HelpLines lines = help_lines(app, fmaxf(column_width - HELP_KEYS_WIDTH, HELP_KEYS_WIDTH));
    if (!lines.items) return;
    lines = help_page(app, lines, max_rows * max_columns);
    int columns = (lines.count + max_rows - 1) / max_rows;
    int rows = (lines.count + columns - 1) / columns;
    Rect card = {0, 0, (float)columns * column_width + 2 * margin,
                 (float)rows * pitch + 2 * margin};
    card.x = fmaxf(roundf((app->window.w - card.w) / 2), 0);
    card.y = fmaxf(roundf((app->window.h - card.h) / 2), 0);
    canvas_box(app->canvas, card, CARD_RADIUS, COLOR_CARD | UINT8_MAX);
    for (int i = 0; i < lines.count; i++) {
        div_t place = div(i, rows);
        Point at = {card.x + margin + (float)place.quot * column_width,
                    card.y + margin + (float)place.rem * pitch};
        canvas_text(app->canvas, FONT_BOLD, at, COLOR_ACCENT, lines.items[i].keys);
        at.x += HELP_KEYS_WIDTH;
        canvas_text(app->canvas, FONT_PLAIN, at, COLOR_TEXT, lines.items[i].meaning);
    }
}

static void draw_progress(App *app) {
    const float height = 3;
    float width = fmaxf((float)app->result.progress * app->window.w, CARD_GAP);
    canvas_box(app->canvas, (Rect){0, app->window.h - height, width, height}, 0, COLOR_ACCENT);
}

void notices_draw(App *app) {
    if (app->result.progress > 0) draw_progress(app);
    if (app->error) draw_error(app);
    if (app->slow_work)
        draw_message(app, app->slow_work);
    else if (app->script && !app->script->scene->instances.count && !app->message[0])
        draw_message(app, "The scene has no shapes yet; try sphere(1) on a line of its own");
    else
        draw_message(app, app->message);
    if (app->shows_help) draw_help(app);
}
