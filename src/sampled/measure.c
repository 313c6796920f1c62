#include "sampled/measure.h"

#include "mesh/surface.h"

enum { DEPTH_RAYS = 4096, MAX_DEPTH_STEPS = 400 };

static Faces faces_of(Arena *arena, const Surface *surface) {
    int count = surface->patch.corner_count / 3;
    Faces faces = {ARENA_ARRAY(arena, Face, count + 1), count,
                   .is_simple = surface->balance.crossing_count == 0};
    for (int i = 0; i < 3 * count; i++)
        faces.items[i / 3].corners[i % 3] = patch_position(&surface->patch, i) * surface->grid.unit;
    return faces;
}

static Polylines rings_of(Arena *arena, const Surface *surface) {
    Polylines rings = {0};
    LIST_EACH (polygon, &surface->outline) {
        Polyline ring = {.is_closed = true};
        LIST_EACH (point, polygon) LIST_PUSH(arena, &ring, (Vec2){point->x, point->y});
        LIST_PUSH(arena, &rings, ring);
    }
    return rings;
}

// Flat pieces stray furthest in their middles, and in those of their edges. What is within
// rounding counts as nothing, so that a shape with flat faces is measured exactly.
static void find_errors(const Gauge *gauge, float tolerance, float rounding, Boundary *boundary) {
    Arena *arena = arena_new();
    LIST(Vec) middles = {0};
    LIST_EACH (face, &boundary->faces) {
        LIST_PUSH(arena, &middles, face_centre(face));
        for (int k = 0; k < 3; k++)
            LIST_PUSH(arena, &middles, (face->corners[k] + face->corners[(k + 1) % 3]) / 2);
    }
    LIST_EACH (ring, &boundary->rings)
        for (int i = 0; i < ring->count; i++) {
            Vec2 middle = (ring->items[i] + ring->items[(i + 1) % ring->count]) / 2;
            LIST_PUSH(arena, &middles, (Vec){(float)middle[0], (float)middle[1]});
        }
    const Reading *readings = gauge_readings(gauge, arena, middles.items, middles.count, tolerance);
    for (int i = 0; i < middles.count; i++) {
        if (fabsf(readings[i].value) <= rounding) continue;
        float error = fminf(fabsf(readings[i].value) / vec_length(readings[i].gradient), tolerance);
        float *greatest = readings[i].value < 0 ? &boundary->sunk : &boundary->raised;
        *greatest = fmaxf(*greatest, 1.1F * error);
    }
    arena_free(arena);
}

bool measure_boundary(const Workshop *workshop, const Gauge *gauge, Box box, double tolerance,
                      Arena *arena, Boundary *boundary) {
    Solid solid = {gauge->field, box_grown(box, (float)tolerance, gauge->width), gauge->width == 2};
    *boundary = (Boundary){0};
    if (!solid_tighten(&solid)) return true;
    Surface *surface = surface_new(
        &solid, &(SurfaceOptions){&workshop->cpu, .detail.tolerance = tolerance,
                                  .progress.cancel = workshop->cancel, .keeps_vertices = true});
    if (surface->fitting_cell == 0) surface_finish(surface, &solid, 0);
    bool fits =
        surface->fitting_cell == 0 && surface->patch.corner_count / 3 <= POLYHEDRON_MAX_FACES;
    if (fits && solid.is_flat) boundary->rings = rings_of(arena, surface);
    if (fits && !solid.is_flat) boundary->faces = faces_of(arena, surface);
    find_errors(gauge, (float)tolerance, 4 * surface->grid.grain * surface->grid.unit, boundary);
    surface_free(surface);
    return fits;
}

bool measure_depths(const Gauge *solid, const Gauge *pattern, Box box, float depths[2]) {
    Arena *arena = arena_new();
    Vec *points = ARENA_ARRAY(arena, Vec, DEPTH_RAYS);
    float size = vec_greatest(box_size(&box)), least_step = size / 2000;
    for (int i = 0; i < DEPTH_RAYS; i++) {
        points[i] = box_scatter(&box, i);
        points[i][2] = box.high[2] + least_step;
    }
    const float *values = gauge_values(pattern, arena, points, DEPTH_RAYS);
    int count = 0;
    for (int i = 0; i < DEPTH_RAYS; i++)
        if (values[i] <= 0) points[count++] = points[i];
    depths[0] = INFINITY, depths[1] = -INFINITY;
    for (int step = 0; step < MAX_DEPTH_STEPS && count > 0; step++) {
        values = gauge_values(solid, arena, points, count);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            // A ray that only grazes a side is near it too, so it must get inside to count.
            float z = points[i][2] - values[i];
            if (values[i] < 0) depths[0] = fminf(depths[0], z), depths[1] = fmaxf(depths[1], z);
            points[i][2] -= fminf(0.8F * values[i] + least_step, size / 32);
            if (values[i] >= 0 && points[i][2] >= box.low[2]) points[kept++] = points[i];
        }
        count = kept;
    }
    arena_free(arena);
    // A ray that enters beside an edge seems up to a step too deep, though the face is level.
    if (depths[0] <= depths[1] && depths[1] - depths[0] < 1.01F * least_step) depths[0] = depths[1];
    return depths[0] <= depths[1];
}
