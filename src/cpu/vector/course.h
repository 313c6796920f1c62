// The common course of the rays in the part slots: a line, and how far from it they may lie.
#pragma once

#include "cpu/vector/walker.h"

enum { STRETCHES = 32 };

// On each axis a ray's origin and direction are within their widths of the line's.
typedef struct {
    float origin[3], origin_width[3], direction[3], direction_width[3];
    float first, last, stretch; // In t.
    float spread;
} Course;

// The least and the greatest of the first `count` lanes of a slot.
static inline void slot_range(Slot *slot, int count, float *low, float *high) {
    Floats first = splat(slot->lanes[0]), least = first, greatest = first;
    // Copies of the first lane fill the last vector.
    *(LooseFloats *)(slot->lanes + count) = first;
    for (int v = 0; v < vectors_for(count); v++) {
        least = lesser(vectors_of(slot)[v], least);
        greatest = greater(vectors_of(slot)[v], greatest);
    }
    *low = least_lane(least);
    *high = greatest_lane(greatest);
}

static inline void slot_middle(Slot *slot, int count, float *middle, float *width) {
    float low, high;
    slot_range(slot, count, &low, &high);
    *middle = (low + high) / 2;
    *width = (high - low) / 2;
}

static inline Course course_of(const Walker *walker) {
    Slot *slots = walker->slots;
    int count = walker->count;
    Course course = {0};
    float unused;
    slot_range(&slots[WALK_X], count, &course.first, &unused);
    slot_range(&slots[WALK_END], count, &unused, &course.last);
    if (walker->walk == WALK_PENUMBRA)
        slot_range(&slots[WALK_SPREAD], count, &unused, &course.spread);
    course.stretch = (course.last - course.first) / STRETCHES;
    for (int axis = 0; axis < 3; axis++) {
        course.origin[axis] = slots[WALK_ORIGIN + axis].lanes[0];
        course.direction[axis] = slots[WALK_DIRECTION + axis].lanes[0];
        if (!walker->has_one_origin)
            slot_middle(&slots[WALK_ORIGIN + axis], count, &course.origin[axis],
                        &course.origin_width[axis]);
        if (!walker->has_one_direction)
            slot_middle(&slots[WALK_DIRECTION + axis], count, &course.direction[axis],
                        &course.direction_width[axis]);
    }
    return course;
}

// The t at which a stretch starts.
static inline float course_at(const Course *course, int stretch) {
    return stretch == STRETCHES ? course->last : course->first + course->stretch * (float)stretch;
}

// A box around all the rays between two values of t.
static inline Box course_box(const Course *course, float start, float end) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        float least = course->direction[axis] - course->direction_width[axis];
        float greatest = course->direction[axis] + course->direction_width[axis];
        box.low[axis] =
            course->origin[axis] - course->origin_width[axis] + least * (least < 0 ? end : start);
        box.high[axis] = course->origin[axis] + course->origin_width[axis] +
                         greatest * (greatest > 0 ? end : start);
    }
    return box;
}
