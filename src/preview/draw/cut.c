// The plane is painted over the finished picture, in bands of rows. Its rays come from the scene's
// own camera function, sampled at three pixels, so it lines up under any projection. Line widths
// come from finite differences, so each band has an extra row and column.
#include "preview/draw/cut.h"

#include <float.h>

#include "ir/program/program.h"

enum { BAND_ROWS = 16, LINES_ACROSS = 24, LINES_IN_A_GROUP = 5 };

static const double margin_share = 0.2;
static const float opacity = 0.9F;

typedef struct {
    Vec origin, direction;
} Ray;

typedef struct {
    Cut cut;
    Ray corner, across, down; // The ray of the top left pixel, and what a step of one pixel adds.
} CutPlane;

typedef struct {
    CutPlane plane;
    const Field *field;
    Picture *picture;
    const _Atomic bool *cancel;
} CutJob;

static bool has_endless_shape(const Scene *scene) {
    LIST_EACH (instance, &scene->instances)
        if (instance->is_endless && !instance->is_plane) return true;
    return false;
}

void cut_fit(Cut *cut, const Scene *scene, const Orbit *camera) {
    Vec low = vec_of_doubles(scene->low), high = vec_of_doubles(scene->high), ones = {1, 1, 1};
    if (has_endless_shape(scene)) {
        double reach = vec_wide_length(camera->target - camera->eye) * tan(camera->fov / 2);
        low = camera->target + ones * (float)-reach;
        high = camera->target + ones * (float)reach;
    }
    double extent = vec_wide_length(high - low);
    if (!(extent > 0)) extent = 1;
    low = low + ones * (float)(-margin_share * extent);
    high = high + ones * (float)(margin_share * extent);
    double rough = extent / LINES_ACROSS, power = pow(10, floor(log10(rough)));
    cut->spacing = power * (rough < 2 * power ? 1 : rough < 5 * power ? 2 : 5);
    for (int i = 0; i < 3; i++) cut->low[i] = low[i], cut->high[i] = high[i];
}

static Ray camera_ray(Arena *arena, const Program *camera, const Frame *frame, double x, double y) {
    double *values = ARENA_ARRAY(arena, double, camera->length);
    double *results = ARENA_ARRAY(arena, double, camera->result_count);
    program_run(camera, frame->uniforms, (double[]){x, y, 0}, values, results);
    return (Ray){vec_of_doubles(results), vec_of_doubles(results + 3)};
}

static Ray ray_step(Ray ray, Ray step, double count) {
    return (Ray){ray.origin + step.origin * (float)count,
                 ray.direction + step.direction * (float)count};
}

// Directions change evenly from pixel to pixel once they all reach equally far ahead.
static Ray ray_change(Ray centre, Ray other, double pixels) {
    other.direction = other.direction * (1 / vec_dot(other.direction, centre.direction));
    return ray_step((Ray){0}, ray_step(other, centre, -1), 1 / pixels);
}

static CutPlane plane_of(const Cut *cut, const Frame *frame) {
    Arena *arena = arena_new();
    const Scene *scene = frame->scene;
    const Program *camera =
        program_new(arena, scene->shading.camera, 1 << RAY_ORIGIN | 1 << RAY_DIRECTION);
    double x = frame->uniforms[UNIFORM_RESOLUTION] / 2.0,
           y = frame->uniforms[UNIFORM_RESOLUTION + 1] / 2.0;
    Ray centre = camera_ray(arena, camera, frame, x, y);
    CutPlane plane = {.cut = *cut,
                      .across = ray_change(centre, camera_ray(arena, camera, frame, 2 * x, y), x),
                      .down = ray_change(centre, camera_ray(arena, camera, frame, x, 0), y)};
    plane.corner = ray_step(ray_step(centre, plane.across, 0.5 - x), plane.down, 0.5 - y);
    arena_free(arena);
    return plane;
}

static bool meet_plane(const CutPlane *plane, int x, int y, float point[3]) {
    Ray ray = ray_step(ray_step(plane->corner, plane->across, x), plane->down, y);
    int axis = plane->cut.axis;
    double t = (plane->cut.at - ray.origin[axis]) / ray.direction[axis];
    bool is_met = t > 0;
    for (int i = 0; i < 3; i++) {
        point[i] = (float)(i == axis ? plane->cut.at : ray.origin[i] + t * ray.direction[i]);
        is_met &= i == axis || (point[i] >= plane->cut.low[i] && point[i] <= plane->cut.high[i]);
    }
    return is_met;
}

static float clamp_unit(float value) {
    return value > 1 ? 1 : value > 0 ? value : 0;
}

// How much of a pixel is covered by a line of this half width, at each multiple of the spacing.
static float line_cover(float value, float slope, float spacing, float half_width) {
    float gap = fabsf(value - spacing * rintf(value / spacing));
    // Lines too dense to tell apart fade away, and so do false ones where the field jumps.
    return clamp_unit(half_width + 0.5F - gap / slope) * clamp_unit(spacing / slope / 3 - 1);
}

static void paint_pixel(uint8_t *pixel, float value, float slope, float spacing) {
    static const float outside[] = {238, 160, 84}, inside[] = {84, 164, 240};
    float group = LINES_IN_A_GROUP * spacing;
    float light = (0.62F + 0.38F * group / (group + fabsf(value))) *
                  (1 - 0.22F * line_cover(value, slope, spacing, 0.5F)) *
                  (1 - 0.3F * line_cover(value, slope, group, 0.7F));
    float surface = clamp_unit(1.6F - fabsf(value) / slope);
    for (int i = 0; i < 3; i++) {
        float color = (value < 0 ? inside : outside)[i] * light;
        color += (255 - color) * surface;
        pixel[i] = (uint8_t)((float)pixel[i] + (color - (float)pixel[i]) * opacity);
    }
    pixel[3] = UINT8_MAX;
}

// The distance at each pixel of a band and its extra row and column, or NaN off the plane.
static float *measure_band(Arena *arena, const CutJob *job, int top) {
    int stride = job->picture->width + 1, size = (BAND_ROWS + 1) * stride, count = 0;
    float(*points)[3] = arena_alloc(arena, (size_t)size * sizeof *points);
    int *places = ARENA_ARRAY(arena, int, size);
    float *found = ARENA_ARRAY(arena, float, size), *values = ARENA_ARRAY(arena, float, size);
    for (int i = 0; i < size; i++) {
        values[i] = NAN;
        if (meet_plane(&job->plane, i % stride, top + i / stride, points[count]))
            places[count++] = i;
    }
    Pool *this_thread = pool_new(1);
    field_probe(job->field, this_thread, (const float(*)[3])points, found, count);
    pool_free(this_thread);
    for (int i = 0; i < count; i++) values[places[i]] = found[i];
    return values;
}

static void paint_band(void *context, int band, int worker) {
    (void)worker;
    const CutJob *job = context;
    if (*job->cancel) return;
    const Picture *picture = job->picture;
    int top = band * BAND_ROWS, stride = picture->width + 1;
    Arena *arena = arena_new();
    const float *value = measure_band(arena, job, top);
    uint8_t *pixel = (uint8_t *)picture->pixels + 4 * (size_t)top * (size_t)picture->width;
    for (int y = top; y < top + BAND_ROWS && y < picture->height; y++, value++) {
        for (int x = 0; x < picture->width; x++, value++, pixel += 4) {
            float across = value[1] - *value, down = value[stride] - *value;
            float slope = sqrtf(across * across + down * down) + FLT_MIN;
            if (isfinite(slope)) paint_pixel(pixel, *value, slope, (float)job->plane.cut.spacing);
        }
    }
    arena_free(arena);
}

void cut_draw(const Cut *cut, const Frame *frame, const Field *field, Pool *pool,
              const _Atomic bool *cancel, Picture *picture) {
    CutJob job = {plane_of(cut, frame), field, picture, cancel};
    pool_run(pool, (picture->height + BAND_ROWS - 1) / BAND_ROWS, paint_band, &job);
}

bool cut_pick(const Cut *cut, const Frame *frame, int x, int y, float point[3]) {
    CutPlane plane = plane_of(cut, frame);
    return meet_plane(&plane, x, y, point);
}
