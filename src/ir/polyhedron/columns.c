// The winding number of a closed surface is the signed count of the faces that a ray crosses. Rays
// run along +x, and a grid over y and z lists the faces that each can meet.
#include "ir/polyhedron/polyhedron.h"

// The grid is made coarser until long, thin faces take no more entries than this each.
enum { ENTRIES_PER_FACE = 12, SPARE_ENTRIES = 1 << 18, MAX_SIDE = 2048 };

struct Columns {
    const Face *faces;
    Box box;
    int side;
    double scale[3]; // Cells for each unit of length.
    int *starts;     // Of each cell's entries, and then the end of the last.
    int *entries;
};

static double place_of(const Columns *columns, int axis, float coordinate) {
    return ((double)coordinate - columns->box.low[axis]) * columns->scale[axis];
}

static int cell_of(const Columns *columns, double place) {
    return place <= 0 ? 0 : place >= columns->side ? columns->side - 1 : (int)place;
}

static void widen(Interval *range, double place) {
    range->low = place < range->low ? place : range->low;
    range->high = place > range->high ? place : range->high;
}

// The first and the last cell of a row that a face's shadow may touch.
static void span_in_row(const Columns *columns, const double y[3], const double z[3], int row,
                        int span[2]) {
    const double margin = 1e-6, levels[] = {row - margin, row + 1 + margin};
    Interval range = {INFINITY, -INFINITY};
    for (int a = 0, b = 2; a < 3; b = a++) {
        if (y[a] >= levels[0] && y[a] <= levels[1]) widen(&range, z[a]);
        for (int i = 0; i < 2; i++)
            if ((y[a] < levels[i]) != (y[b] < levels[i]))
                widen(&range, z[a] + (z[b] - z[a]) * (levels[i] - y[a]) / (y[b] - y[a]));
    }
    span[0] = cell_of(columns, range.low - margin);
    span[1] = cell_of(columns, range.high + margin);
}

// Counts a face in its cells or, once there is room, enters it there. Gives the number of cells.
static int enter_face(Columns *columns, int index) {
    double y[3], z[3];
    for (int k = 0; k < 3; k++) {
        y[k] = place_of(columns, 1, columns->faces[index].corners[k][1]);
        z[k] = place_of(columns, 2, columns->faces[index].corners[k][2]);
    }
    Interval rows = {y[0], y[0]};
    for (int k = 1; k < 3; k++) widen(&rows, y[k]);
    int count = 0, last = cell_of(columns, rows.high);
    for (int row = cell_of(columns, rows.low); row <= last; row++) {
        int span[2], *starts = columns->starts + (size_t)row * columns->side;
        span_in_row(columns, y, z, row, span);
        for (int cell = span[0]; cell <= span[1]; cell++, count++)
            if (columns->entries)
                columns->entries[--starts[cell]] = index;
            else
                starts[cell]++;
    }
    return count;
}

static bool count_entries(Arena *arena, Columns *columns, int face_count) {
    for (int axis = 1; axis < 3; axis++)
        columns->scale[axis] = columns->side / fmax(box_size(&columns->box)[axis], 1e-30);
    columns->starts = ARENA_ARRAY(arena, int, columns->side * columns->side + 1);
    int room = ENTRIES_PER_FACE * face_count + SPARE_ENTRIES;
    for (int i = 0; i < face_count && room >= 0; i++) room -= enter_face(columns, i);
    return room >= 0;
}

const Columns *columns_new(Arena *arena, Faces faces) {
    Columns *columns = ARENA_NEW(arena, Columns);
    *columns =
        (Columns){faces.items, faces_box(faces), (int)fmin(sqrt(faces.count) + 32, MAX_SIDE)};
    while (!count_entries(arena, columns, faces.count)) columns->side /= 2;
    int cells = columns->side * columns->side;
    for (int i = 1; i <= cells; i++) columns->starts[i] += columns->starts[i - 1];
    columns->entries = ARENA_ARRAY(arena, int, columns->starts[cells] + 1);
    for (int i = 0; i < faces.count; i++) enter_face(columns, i);
    return columns;
}

// The side of an edge that the ray passes. Two faces get opposite answers for the edge that they
// share, and a tie is broken as if the ray had moved a little, so it never slips between them.
static bool passes_left(Vec a, Vec b, Vec point, double *area) {
    *area = ((double)a[1] - point[1]) * ((double)b[2] - point[2]) -
            ((double)a[2] - point[2]) * ((double)b[1] - point[1]);
    if (*area != 0) return *area > 0;
    return a[2] != b[2] ? a[2] > b[2] : b[1] > a[1];
}

// Whether a face lies wholly to one side of the ray, or behind it.
static bool is_aside(const Face *face, Vec point) {
    const Vec *p = face->corners;
    __auto_type before = (p[0] < point) & (p[1] < point) & (p[2] < point);
    __auto_type beyond = (p[0] > point) & (p[1] > point) & (p[2] > point);
    return before[0] | (before | beyond)[1] | (before | beyond)[2];
}

static int crossing(const Face *face, Vec point) {
    const Vec *p = face->corners;
    double areas[3], ahead = 0;
    bool is_left = passes_left(p[1], p[2], point, &areas[0]);
    if (passes_left(p[2], p[0], point, &areas[1]) != is_left ||
        passes_left(p[0], p[1], point, &areas[2]) != is_left)
        return 0;
    for (int k = 0; k < 3; k++) ahead += fabs(areas[k]) * ((double)p[k][0] - point[0]);
    return ahead <= 0 ? 0 : is_left ? 1 : -1;
}

bool columns_hold(const Columns *columns, Vec point) {
    for (int axis = 0; axis < 3; axis++)
        if (!(point[axis] >= columns->box.low[axis] && point[axis] <= columns->box.high[axis]))
            return false;
    int cell = cell_of(columns, place_of(columns, 1, point[1])) * columns->side +
               cell_of(columns, place_of(columns, 2, point[2]));
    int winding = 0;
    for (int i = columns->starts[cell]; i < columns->starts[cell + 1]; i++) {
        const Face *face = &columns->faces[columns->entries[i]];
        if (!is_aside(face, point)) winding += crossing(face, point);
    }
    return winding != 0;
}
