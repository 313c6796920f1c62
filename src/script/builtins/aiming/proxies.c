// Proxies are split from the top down, always the one that wastes most. The noise of aiming at them
// goes as the square of their total weight, and each adds a little work to every ray, so the best
// of the steps on the way is kept.
#include "script/builtins/aiming/proxies.h"

#include <math.h>

enum { POWER_ITERATIONS = 16 };
static const float work_of_one = 0.02F;

// The direction in which the cells spread most, at right angles to `other`.
static Vec principal_axis(const Vec covariance[3], Vec other) {
    Vec axis = {0.61F, 0.53F, 0.59F};
    for (int i = 0; i < POWER_ITERATIONS; i++) {
        axis = covariance[0] * axis[0] + covariance[1] * axis[1] + covariance[2] * axis[2];
        axis = vec_unit(axis - other * vec_dot(axis, other));
    }
    return axis;
}

static void find_principal_axes(Proxy *proxy) {
    Vec mean = {0}, covariance[3] = {{0}};
    for (int i = 0; i < proxy->count; i++) mean += proxy->cells[i].center / (float)proxy->count;
    for (int i = 0; i < proxy->count; i++) {
        Vec offset = proxy->cells[i].center - mean;
        for (int k = 0; k < 3; k++) covariance[k] += offset * offset[k];
    }
    proxy->axes[0] = principal_axis(covariance, (Vec){0});
    proxy->axes[1] = principal_axis(covariance, proxy->axes[0]);
    proxy->axes[2] = vec_cross(proxy->axes[0], proxy->axes[1]);
}

// Fits the box along its axes, and returns its area.
static float fit_box(Proxy *proxy) {
    proxy->center = (Vec){0};
    for (int k = 0; k < 3; k++) {
        float low = INFINITY, high = -INFINITY;
        for (const Cell *cell = proxy->cells; cell < proxy->cells + proxy->count; cell++) {
            float at = vec_dot(cell->center, proxy->axes[k]), reach = 0;
            for (int i = 0; i < 3; i++) reach += fabsf(vec_dot(cell->arms[i], proxy->axes[k]));
            low = fminf(low, at - reach);
            high = fmaxf(high, at + reach);
        }
        proxy->center += proxy->axes[k] * (low + high) / 2;
        proxy->half[k] = (high - low) / 2;
    }
    Vec half = proxy->half;
    return 8 * (half[0] * half[1] + half[1] * half[2] + half[2] * half[0]);
}

static void fit(Proxy *proxy, bool is_ball) {
    Proxy turned = *proxy;
    for (int k = 0; k < 3; k++) proxy->axes[k] = vec_unit(proxy->cells[0].arms[k]);
    find_principal_axes(&turned);
    float area = fit_box(proxy), turned_area = fit_box(&turned);
    // Cells on a line or in one place have no three axes.
    bool is_square = fabsf(vec_length(turned.axes[2]) - 1) < 1e-4F;
    if (is_square && turned_area < area) *proxy = turned, area = turned_area;
    float squares = proxy->radius = 0;
    for (const Cell *cell = proxy->cells; cell < proxy->cells + proxy->count; cell++) {
        float reach = vec_length(cell->arms[0] + cell->arms[1] + cell->arms[2]);
        proxy->radius = fmaxf(proxy->radius, vec_length(cell->center - proxy->center) + reach);
        squares += cell->area * cell->brightness * cell->brightness;
    }
    proxy->radius = fminf(proxy->radius, vec_length(proxy->half));
    proxy->weight = is_ball ? proxy->radius * sqrtf(squares) : sqrtf(area * squares);
}

// Cuts across the middle of the longest side, and returns the cells beyond the cut.
static Proxy split(Proxy *proxy) {
    int longest = 0, kept = 0;
    for (int k = 1; k < 3; k++)
        if (proxy->half[k] > proxy->half[longest]) longest = k;
    for (int i = 0; i < proxy->count; i++) {
        Cell cell = proxy->cells[i];
        if (vec_dot(cell.center - proxy->center, proxy->axes[longest]) > 0) continue;
        proxy->cells[i] = proxy->cells[kept];
        proxy->cells[kept++] = cell;
    }
    if (kept == 0 || kept == proxy->count) kept = proxy->count / 2;
    Proxy rest = {proxy->cells + kept, proxy->count - kept, proxy->mover};
    proxy->count = kept;
    return rest;
}

static float cost_of(const Proxies *proxies) {
    float total = 0;
    for (int i = 0; i < proxies->count; i++) total += proxies->items[i].weight;
    return total * total * (1 + work_of_one * (float)proxies->count);
}

static Proxy *heaviest(Proxies *proxies) {
    Proxy *found = NULL;
    for (Proxy *proxy = proxies->items; proxy < proxies->items + proxies->count; proxy++)
        if (proxy->count > 1 && (!found || proxy->weight > found->weight)) found = proxy;
    return found;
}

void proxies_fit(Proxies *proxies, int most, bool are_balls) {
    for (int i = 0; i < proxies->count; i++) fit(&proxies->items[i], are_balls);
    Proxies finer = *proxies;
    for (Proxy *proxy; finer.count < most && (proxy = heaviest(&finer));) {
        Proxy *rest = &finer.items[finer.count++];
        *rest = split(proxy);
        fit(proxy, are_balls);
        fit(rest, are_balls);
        if (cost_of(&finer) < cost_of(proxies)) *proxies = finer;
    }
}
