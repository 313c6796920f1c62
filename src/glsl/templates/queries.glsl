@@ Parts, and the queries about them; see parts.c and queries.c. A loop that works out a distance has
@@ its test at the bottom, since llvmpipe runs the rest of a trip even after every pixel has left.

@section part
// A shape's place: the way from the world to its own coordinates, and a box around it there.
struct Part { int id;$turn_field vec3$shift_field low, high;$glow_field$row_field };

@section surface
struct ${prefix}Surface {$fields };

@section surface start
    if (id < 0.0) return $nothing;
    Part part = part_at(int(id));
@if reads_point
    vec3 p = ${turn}point$shift;
@end
@if reads_normal
    vec3 n = ${turn}normal;
@end

@section normal_at
vec3 normal_at(float id, vec3 point, float spacing) {
@if has_parts
    Part part = part_at(int(max(id, 0.0)));
    vec3 p = ${turn}point$shift, slope = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec3 corner = vec3(ivec3(9, 12, 10) >> i & 1) * 2.0 - 1.0;
        slope += corner * part_distance(part, p + corner * spacing)$clearance;
    }
    return slope$turn_back / max(length(slope), 1e-30);
@else
    return vec3(0.0);
@end
}

@section clip
// Where a ray enters and leaves a box.
vec2 clip(vec3 low, vec3 high, vec3 origin, vec3 direction) {
    vec3 rate = 1.0 / (direction + 1e-20), a = (low - origin) * rate, b = (high - origin) * rate;
    vec3 near = min(a, b), far = max(a, b);
    return vec2(max(max(near.x, near.y), max(near.z, 0.0)), min(min(far.x, far.y), far.z));
}

@section clip_cone
// The same for a box that grows by `spread` for each unit that the ray goes.
vec2 clip_cone(vec3 low, vec3 high, vec3 origin, vec3 direction, float spread) {
    vec3 up = direction + spread, down = direction - spread;
    vec3 a = (low - origin) / (up + 1e-20), b = (high - origin) / (down - 1e-20);
    vec3 near = max(a * step(0.0, up), b * step(down, vec3(0.0)));
    vec3 far = min(mix(a, vec3(1e30), step(0.0, up)), mix(b, vec3(1e30), step(down, vec3(0.0))));
    return vec2(max(max(near.x, near.y), max(near.z, 0.0)), min(min(far.x, far.y), far.z));
}

@section room_at
// A distance that is no less than that to the part's box.
float room_at(Part part, vec3 p, float d) {
    float outside = length(max(max(part.low - p, p - part.high), 0.0));
    return outside > 0.0 ? max(d, outside) : d;
}

@section branches
// A box around some parts. A search's cursor is the next branch, and a range of parts to visit.
struct Branch { vec3 low, high; uint bits; };

Branch branch_at(int index) {
    const vec3 corner = $corner;
    const vec3 cell = $cell;
    uvec4 words = table($first_branch + index);
    vec3 low = vec3(ivec3(words.xyz & 0xffffu)), high = vec3(ivec3(words.xyz >> 16));
    return Branch(corner + cell * low, corner + cell * high, words.w);
}

// A leaf links to its first part, and any other branch to the one after all that it holds.
void descend(inout ivec3 cursor, Branch branch, int wanted, bool is_met) {
    int link = int(branch.bits >> 8), count = int(branch.bits & 15u);
@if mixed
    is_met = is_met && (int(branch.bits >> 4) & wanted) != 0;
@end
    cursor.x = is_met || count > 0 ? cursor.x + 1 : link;
    if (is_met) cursor.yz = ivec2(link, link + count);
}

@section next_on_ray
bool next_on_ray(inout ivec3 cursor, int wanted, vec3 origin, vec3 direction, float far, float room) {
    while (cursor.y == cursor.z && cursor.x < $branch_count) {
        Branch branch = branch_at(cursor.x);
        vec2 span = clip(branch.low - room, branch.high + room, origin, direction);
        descend(cursor, branch, wanted, span.x <= min(span.y, far));
    }
    return cursor.y < cursor.z;
}

@section next_in_cone
bool next_in_cone(inout ivec3 cursor, int wanted, vec3 origin, vec3 direction, float far, float spread) {
    while (cursor.y == cursor.z && cursor.x < $branch_count) {
        Branch branch = branch_at(cursor.x);
        vec2 span = clip_cone(branch.low, branch.high, origin, direction, spread);
        descend(cursor, branch, wanted, span.x <= min(span.y, far));
    }
    return cursor.y < cursor.z;
}

@section next_near
bool next_near(inout ivec3 cursor, int wanted, vec3 point, float reach) {
    while (cursor.y == cursor.z && cursor.x < $branch_count) {
        Branch branch = branch_at(cursor.x);
        vec3 outside = max(max(branch.low - point, point - branch.high), 0.0);
        descend(cursor, branch, wanted, length(outside) <= max(reach, 0.0));
    }
    return cursor.y < cursor.z;
}

@section search
ivec3 cursor = ivec3(0, 0, $loose_count);
while ($goes_on$search(cursor, $wanted, $limits)) {
    Part part = part_at(cursor.y++);
@if mixed
    if ((holds(part) & $wanted) != 0) $visitor(part, $arguments);
@else
    $visitor(part, $arguments);
@end
}

@section hit_walk
// One step towards a surface. The walk holds t, and a 1 in w once it has arrived.
vec4 hit_walk(vec4 walk, $distances d, float tolerance, float reach)

@section hit
@if steps
struct Hit { float t, part, steps; };
@else
struct Hit { float t, part; };
@end

@section meet
void meet(Part part, vec3 origin, vec3 direction, float tolerance, inout Hit hit) {
    vec3 from = ${turn}origin$shift, along = ${turn}direction;
    vec2 span = min(clip(part.low, part.high, from, along), vec2(1e30, hit.t));
    if (span.x > span.y) return;
    vec4 walk = vec4(span.x, 0.0, 0.0, 0.0);
    int steps = 0;
    do walk = hit_walk(walk, part_distance(part, from + walk.x * along), tolerance, span.y);
    while (++steps < $most_steps && walk.w < 1.0 && walk.x <= span.y);
@if steps
    hit.steps += float(steps);
    if (walk.x < (walk.w < 1.0 ? span.y : hit.t)) hit = Hit(walk.x, float(part.id), hit.steps);
@else
    if (walk.x < (walk.w < 1.0 ? span.y : hit.t)) hit = Hit(walk.x, float(part.id));
@end
}

@section meet_plane
void meet_plane(Part part, vec3 origin, vec3 direction, float tolerance, inout Hit hit) {
    float t = -(${turn}origin$shift).y / (${turn}direction).y;
    if (t > 0.0 && t < hit.t) hit = Hit(t, float(part.id)$no_steps);
}

@section trace
Hit $name(vec3 origin, vec3 direction, float far, float tolerance) {
    Hit hit = Hit(far, -1.0$no_steps);
    $visits
    return hit;
}

@section trace both
// An opaque surface wins over glass that barely covers it, such as the floor under a tumbler.
Hit trace(vec3 origin, vec3 direction, float far, float tolerance) {
    Hit glass = trace_glass(origin, direction, far, tolerance);
    far = min(far, glass.t + $glass_yield * (tolerance + $tolerance_rate * glass.t));
    Hit opaque = trace_opaque(origin, direction, far, tolerance);
@if steps
    glass.steps = opaque.steps += glass.steps;
@end
    if (opaque.part < 0.0) return glass;
    return opaque;
}

@section sharp_shadow
float sharp_shadow(vec3 origin, vec3 direction, float far, float tolerance) {
    Hit hit = Hit(far, -1.0$no_steps);
    $visits
    return hit.part < 0.0 ? 1.0 : 0.0;
}

@section shade_walk
// One step along a shadow ray. The walk holds t, and the darkness so far in w.
vec4 shade_walk(vec4 walk, $distances d, float room, float tolerance, float reach)

@section shade
void shade(Part part, vec3 origin, vec3 direction, float far, float tolerance, float spread, inout float darkness) {
    vec3 from = ${turn}origin$shift, along = ${turn}direction;
    vec2 span = min(clip_cone(part.low, part.high, from, along, spread), vec2(1e30, far));
    if (span.x > span.y || darkness >= 1.0) return;
    vec4 walk = vec4(span.x, 0.0, 0.0, 0.0);
    int steps = 0;
    do {
        vec3 p = from + walk.x * along;
        $distances d = part_distance(part, p);
        walk = shade_walk(walk, d, room_at(part, p, d$clearance), tolerance, spread);
    } while (++steps < $most_steps && walk.w < 1.0 && walk.x <= span.y);
    darkness = max(darkness, walk.w);
}

@section shade_plane
void shade_plane(Part part, vec3 origin, vec3 direction, float far, float tolerance, float spread, inout float darkness) {
    float t = -(${turn}origin$shift).y / (${turn}direction).y;
    if (t > 0.0 && t < far) darkness = 1.0;
}

@section soft_shadow
float soft_shadow(vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    float darkness = 0.0;
    $visits
    return 1.0 - min(darkness, 1.0);
}

@section glow_walk
// One step through a halo. The walk holds t, where the halo takes its color, and its light.
vec4 glow_walk(vec4 walk, $distances d, float tolerance, float reach)

@section add_glow
void add_glow(Part part, vec3 origin, vec3 direction, float far, float tolerance, inout vec3 light) {
    vec3 from = ${turn}origin$shift, along = ${turn}direction;
    vec2 span = min(clip(part.low - part.glow, part.high + part.glow, from, along), vec2(1e30, far));
    if (span.x > span.y) return;
    vec4 walk = vec4(span.x, 0.0, 0.0, 0.0);
    int steps = 0;
    do walk = glow_walk(walk, part_distance(part, from + walk.x * along), tolerance, part.glow);
    while (++steps < $most_steps && walk.w < 1.0 && walk.x <= span.y);
    vec3 point = origin + walk.y * direction;
    light += walk.z * surface_at(float(part.id), point, -direction, vec2(0.0)).emission;
}

@section glow_along
vec3 glow_along(vec3 origin, vec3 direction, float far, float tolerance) {
    vec3 light = vec3(0.0);
    $visits
    return light;
}

@section approach
void approach(Part part, vec3 point, inout float least) {
    vec3 p = ${turn}point$shift;
    least = min(least, room_at(part, p, part_distance(part, p)$clearance));
}

@section clearance_at
float clearance_at(vec3 point, float least) {
    $visits
    return least;
}

@section enter
void enter(Part part, vec3 point, inout ivec2 last) {
    vec3 p = ${turn}point$shift;
    if (p != clamp(p, part.low, part.high)) return;
@if table
    if (order(part) > last.y && part_distance(part, p)$clearance < 0.0) last = ivec2(part.id, order(part));
@else
    if (part.id > last.y && part_distance(part, p)$clearance < 0.0) last = ivec2(part.id);
@end
}

@section glass_at
// The last glass part that holds a point, or -1.
float glass_at(vec3 point) {
    ivec2 last = ivec2(-1);
    $visits
    return float(last.x);
}
