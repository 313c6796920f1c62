// Time and memory follow the surface's area, which a box says little about: it may be loose, or
// hold two specks far apart. So the area is surveyed on a coarse grid, at a few percent of the cost
// of the mesh, and both the default cell and the limit come from it.
#include "mesh/plan.h"

#include <limits.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    DEFAULT_CELLS = 256,                // Along the side of a scene that fills a cube.
    DEFAULT_CROSSINGS = 300000,         // The fewest that the default cell aims for.
    SMALL_INSTANCE_CELLS = 16,          // Across the smallest instance, by default,
    SMALL_INSTANCE_CROSSINGS = 2000000, // unless that would take more than these.
    SURVEY_CELLS = 56,                  // With the border, the first survey fits in eight chunks.
    SURVEY_CROSSINGS = 4000,            // Enough to trust.
    SURVEY_MAX_CHUNKS = 100,            // A survey that took more is not followed by a finer one.
    BYTES_PER_CROSSING = 300,           // At the peak, if nothing can be simplified.
    MAX_CROSSINGS = INT_MAX / 8         // Each makes six corners, which are counted in an int.
};

#define TOO_LARGE "the mesh might not fit in memory"

// How far a survey may fall short on an ordinary solid.
#define SURVEY_ERROR 1.25

// Squares of lengths must stay within the range of floats.
#define FINEST_CELL 1e-15

static bool leave_out_endless_instances(const Scene *scene, Diagnostics *diagnostics) {
    bool has_bounded_instance = false;
    LIST_EACH (instance, &scene->instances) has_bounded_instance |= !instance->is_endless;
    LIST_EACH (instance, &scene->instances) {
        if (!instance->is_endless) continue;
        if (has_bounded_instance) {
            diagnostics_report(diagnostics, SEVERITY_WARNING, instance->span,
                               "this shape is endless, so the mesh leaves it out");
            continue;
        }
        diagnostics_report(diagnostics, SEVERITY_ERROR, instance->span,
                           "this shape is endless, and the scene has no other to mesh");
        diagnostics_note(diagnostics, (Span){0},
                         "cut a piece from it: shape.intersection(box(20))");
        break;
    }
    return has_bounded_instance;
}

static bool has_volume(const Box *box) {
    for (int axis = 0; axis < 3; axis++)
        if (!(box->low[axis] < box->high[axis] && isfinite(box->high[axis] - box->low[axis])))
            return false;
    return true;
}

static void add_instances(Plan *plan, const Bvh *bvh) {
    for (int i = 0; i < bvh->count; i++) {
        const Box *box = &bvh->nodes[i].box;
        if (bvh->nodes[i].instance < 0 || !has_volume(box)) continue;
        box_add_point(&plan->bounds, vec_load(box->low));
        box_add_point(&plan->bounds, vec_load(box->high));
        plan->smallest_instance = fmin(plan->smallest_instance, vec_greatest(box_size(box)));
    }
}

static void report_empty(Diagnostics *diagnostics) {
    diagnostics_report(diagnostics, SEVERITY_ERROR, (Span){0}, "the scene has no solid to mesh");
}

bool plan_bounds(Plan *plan, const Frame *frame) {
    Diagnostics *diagnostics = plan->diagnostics;
    const Scene *scene = frame->scene;
    if (scene->instances.count > 0 && scene->is_flat) {
        diagnostics_report(diagnostics, SEVERITY_ERROR, scene->instances.items->span,
                           "a flat shape has no thickness, so it cannot be meshed");
        diagnostics_note(diagnostics, (Span){0}, "make it solid: shape.extrude(depth: 2)");
        return false;
    }
    if (scene->instances.count > 0 && !leave_out_endless_instances(scene, diagnostics))
        return false;
    plan->bounds = box_of_nothing();
    plan->smallest_instance = INFINITY;
    add_instances(plan, &frame->still);
    add_instances(plan, &frame->moving);
    if (!has_volume(&plan->bounds)) report_empty(diagnostics);
    return has_volume(&plan->bounds);
}

static double finest_resolved_cell(const Plan *plan) {
    return fmax(grid_finest_cell(&plan->bounds), FINEST_CELL);
}

// The number of crossed edges at a cell of 1, or 0 if no surface was found. At other cells it is
// that over the cell's square.
static double survey(const Plan *plan) {
    double finest = finest_resolved_cell(plan);
    double cell = fmax(vec_greatest(box_size(&plan->bounds)) / SURVEY_CELLS, finest);
    for (;;) {
        Grid grid = grid_around(&plan->bounds, cell);
        Volume *volume = volume_new(plan->field, grid, plan->cpu->pool, (Progress){0});
        double crossings = (double)volume->crossing_count;
        bool is_costly = volume->sampled_count > SURVEY_MAX_CHUNKS;
        volume_free(volume);
        if (crossings >= SURVEY_CROSSINGS || is_costly || cell <= finest)
            return crossings * cell * cell;
        cell = fmax(cell / 3, finest);
    }
}

static double crossings_that_fit(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    // Libraries, stacks and gaps count against this limit too.
    if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = fmin(bytes, (double)limit.rlim_cur / 2);
    return fmin(bytes / BYTES_PER_CROSSING, MAX_CROSSINGS);
}

static double round_up_to_two_digits(double number) {
    double unit = pow(10, floor(log10(number)) - 1);
    return ceil(number / unit) * unit;
}

// Going by the box's area and not its longest side gives thin plates and rods a finer cell.
static double default_cell(const Plan *plan, double area) {
    Vec size = box_size(&plan->bounds);
    double x = size[0], y = size[1], z = size[2];
    double cell = sqrt((x * y + y * z + z * x) / 3) / DEFAULT_CELLS;
    if (area > 0) cell = fmin(cell, sqrt(area / DEFAULT_CROSSINGS));
    cell = fmin(cell, fmax(plan->smallest_instance / SMALL_INSTANCE_CELLS,
                           sqrt(area / SMALL_INSTANCE_CROSSINGS)));
    cell = fmax(cell, sqrt(area / crossings_that_fit()));
    return round_up_to_two_digits(fmax(cell, finest_resolved_cell(plan)));
}

static bool fits_even_if_dense(const Plan *plan, double cell) {
    Vec size = box_size(&plan->bounds);
    double points = (size[0] / cell + 2) * (size[1] / cell + 2) * (size[2] / cell + 2);
    return points < crossings_that_fit();
}

static void refuse(const Plan *plan, double wanted, double finest, const char *reason) {
    diagnostics_report(plan->diagnostics, SEVERITY_ERROR, (Span){0},
                       "a cell of %g is too small: %s", wanted, reason);
    diagnostics_note(plan->diagnostics, (Span){0}, "the finest that will do is --cell %g",
                     round_up_to_two_digits(finest));
}

double plan_cell(const Plan *plan, double wanted) {
    if (wanted == 0) return default_cell(plan, survey(plan));
    if (wanted > vec_greatest(box_size(&plan->bounds))) {
        plan_report_no_surface(plan, wanted);
        return 0;
    }
    double resolved = finest_resolved_cell(plan);
    if (wanted >= resolved && fits_even_if_dense(plan, wanted)) return wanted;
    double fitting = sqrt(survey(plan) / crossings_that_fit());
    if (wanted >= fmax(resolved, fitting)) return wanted;
    refuse(plan, wanted, fmax(resolved, fitting),
           fitting > resolved ? TOO_LARGE : "floats cannot resolve it so far from the origin");
    return 0;
}

// A fractal has more area at each finer cell, so it can outgrow its survey.
bool plan_check_size(const Plan *plan, const Volume *volume) {
    double excess = (double)volume->crossing_count / crossings_that_fit(), cell = volume->grid.cell;
    if (excess <= SURVEY_ERROR) return true;
    refuse(plan, cell, cell * sqrt(excess), TOO_LARGE);
    return false;
}

void plan_report_no_surface(const Plan *plan, double wanted) {
    double area = survey(plan), finer = default_cell(plan, area);
    if (area == 0 || finer >= wanted) {
        report_empty(plan->diagnostics);
        diagnostics_note(plan->diagnostics, (Span){0},
                         "none was found at a cell of %g; a far thinner one needs a smaller --cell",
                         wanted);
        return;
    }
    diagnostics_report(plan->diagnostics, SEVERITY_ERROR, (Span){0},
                       "a cell of %g is too large to find any surface", wanted);
    diagnostics_note(plan->diagnostics, (Span){0}, "without --cell it is %g", finer);
}
