@@ Parts, and the queries about them; see instances.c and queries.c. A loop that works out a distance is
@@ left from its bottom, since llvmpipe runs the rest of a trip even after every pixel has left.

@section types
struct Hit { float t, part$steps; };

@section part
@if is_moved
// A shape's place: the way from the world to its own coordinates, and a box around it there.
@end
@if solo
const struct Part { int id;$turn_field vec3$shift_field low, high;$glow_field } part = $solo_place;
@else
struct Part { int id;$turn_field vec3$shift_field low, high;$glow_field$row_field };
@end

@section surface
struct ${prefix}Surface {$fields };

@section surface start
    if (id < 0.0) return $nothing;
@unless solo
    Part part = part_at(int(id));
@end
@if reads_point
    vec3 p = ${turn}point$shift;
@end
@if reads_normal
    vec3 n = ${turn}normal;
@end

@section normal_at
vec3 normal_at(float id, vec3 point, float spacing) {
@if has_parts
@unless solo
    Part part = part_at(int(max(id, 0.0)));
@end
@if is_plane
    if ($is_plane) return vec3(0.0, 1.0, 0.0)$turn_back;
@end
    vec3 p = ${turn}point$shift, slope = vec3(0.0);
@if solo
    for (int i = 0; i < 4; i++) {
@else
    for (int i = 0;; i++) {
@end
        vec3 corner = vec3(ivec3(9, 12, 10) >> i & 1) * 2.0 - 1.0;
        slope += corner * part_distance(part, p + corner * max(spacing, $finest_spacing * length(p)))$clearance;
@unless solo
        if (i == 3) break;
@end
    }
    return slope$turn_back / max(length(slope), 1e-30);
@else
    return vec3(0.0);
@end
}

@section to_local
@if is_moved
origin = ${turn}origin$shift;
@end
@if turn
direction = ${turn}direction;
@end

@section clip
// Where a ray enters and leaves a box.
vec2 clip(vec3 low, vec3 high, vec3 origin, vec3 direction, float far) {
    vec3 rate = 1.0 / (direction + 1e-20), a = (low - origin) * rate, b = (high - origin) * rate;
    vec3 on = min(a, b), off = max(a, b);
    return vec2($early * max(max(on.x, on.y), max(on.z, 0.0)), min(min(off.x, off.y), min(off.z, far)));
}

@section clip_cone
// Where a ray enters and leaves a box that grows by `spread` for each unit of the way.
vec2 clip_cone(vec3 low, vec3 high, vec3 origin, vec3 direction, float far, float spread) {
    vec3 up = direction + spread + 1e-20, down = spread - direction + 1e-20, a = (low - origin) / up;
    vec3 b = (origin - high) / down, on = max(a * step(0.0, up), b * step(0.0, down));
    vec3 off = min(mix(a, vec3(far), step(0.0, up)), mix(b, vec3(far), step(0.0, down)));
    return vec2($early * max(max(on.x, on.y), max(on.z, 0.0)), min(min(off.x, off.y), min(off.z, far)));
}

@section room_at
float box_gap(Part part, vec3 p) { return distance(p, clamp(p, part.low, part.high)); }
float room_at(Part part, vec3 p, float d) { return box_gap(part, p) > 0.0 ? max(d, box_gap(part, p)) : d; }

@section branches
// A box around some parts. A search's cursor is the next branch, and a range of parts to visit.
struct Branch { vec3 low, high; uint bits; };

Branch branch_at(int index) {
    const vec3 corner = $corner, cell = $cell;
    uvec4 words = $branches(index);
    vec3 low = vec3(ivec3(words.xyz & 0xffffu)), high = vec3(ivec3(words.xyz >> 16));
    return Branch(corner + cell * low, corner + cell * high, words.w);
}

bool is_searching(ivec3 cursor) { return cursor.y == cursor.z && cursor.x < $branch_count; }

// A leaf links to its first part, and any other branch to the one after all that it holds.
void descend(inout ivec3 cursor, Branch branch, bool is_met) {
    int link = int(branch.bits >> 8), count = int(branch.bits & 15u);
    cursor.x = is_met || count > 0 ? cursor.x + 1 : link;
    if (is_met) cursor.yz = ivec2(link, link + count);
}

@section next_on_ray
bool next_on_ray(inout ivec3 cursor$kind_parameter, vec3 origin, vec3 direction, float far, float room) {
    if (is_searching(cursor)) do {
        Branch branch = branch_at(cursor.x);
        vec2 span = clip(branch.low - room, branch.high + room, origin, direction, far);
        descend(cursor, branch, span.x <= span.y$kind_test);
    } while (is_searching(cursor));
    return cursor.y < cursor.z;
}

@section next_in_cone
bool next_in_cone(inout ivec3 cursor$kind_parameter, vec3 origin, vec3 direction, float far, float spread) {
    if (is_searching(cursor)) do {
        Branch branch = branch_at(cursor.x);
        vec2 span = clip_cone(branch.low, branch.high, origin, direction, far, spread);
        descend(cursor, branch, span.x <= span.y$kind_test);
    } while (is_searching(cursor));
    return cursor.y < cursor.z;
}

@section next_near
bool next_near(inout ivec3 cursor$kind_parameter, vec3 point, float reach) {
    if (is_searching(cursor)) do {
        Branch branch = branch_at(cursor.x);
        float gap = distance(point, clamp(point, branch.low, branch.high));
        descend(cursor, branch, gap <= max(reach, 0.0)$kind_test);
    } while (is_searching(cursor));
    return cursor.y < cursor.z;
}

@section search
for (ivec3 cursor = ivec3(0, 0, $loose_count); $goes_on$search(cursor, $limits);) {
    Part part = part_at(cursor.y++);
@if mixed
    if ((kind_of(part) & $kind) != 0) $visit
@else
    $visit
@end
}

@section hit_walk
// One step towards a surface. The walk holds t, and a 1 in w once it has arrived.
vec4 hit_walk(vec4 walk, $distances d, float tolerance, float reach)

@section keep_hit
@if steps
void keep_hit(inout Hit hit, Hit next) { hit = Hit(next.t, next.part < 0.0 ? hit.part : next.part, hit.steps + next.steps); }
@else
void keep_hit(inout Hit hit, Hit next) { if (next.part >= 0.0) hit = next; }
@end

@section meet
Hit $visitor(${part}vec3 origin, vec3 direction, float far, float tolerance) {
    $to_local
@if cones_only
    vec2 span = clip_cone(part.low, part.high, origin, direction, far, 0.0);
@else
    vec2 span = clip(part.low, part.high, origin, direction, far);
@end
    vec4 walk = vec4(span.x, 0.0, 0.0, 0.0);
@if steps
    float steps = 0.0;
@end
@if has_endless
    $distances d = $distances(0.0);
@end
    for (int i = 0; i < $most_steps && span.x <= span.y; i++) {
@if steps
        steps++;
@end
@if has_endless
        d = part_distance(part, origin + walk.x * direction);
        walk = hit_walk(walk, d, tolerance, span.y);
@else
        walk = hit_walk(walk, part_distance(part, origin + walk.x * direction), tolerance, span.y);
@end
        if (walk.w >= 1.0 || walk.x > span.y) break;
    }
    bool is_hit = walk.x < (walk.w >= 1.0 ? far : span.y);
@if has_endless
    // A ray that runs out of steps is creeping along a surface, unless it is lost in an endless shape's space.
    if (walk.w < 1.0 && d$clearance > $lost * walk.x && distance(part.low, part.high) >= $endless) is_hit = false;
@end
    return Hit(is_hit ? walk.x : far, is_hit ? float(part.id) : -1.0$steps);
}

@section meet_plane
Hit meet_plane(Part part, vec3 origin, vec3 direction, float far, float tolerance) {
    $to_local
    float t = -origin.y / direction.y;
    bool is_hit = t > 0.0 && t < far;
    return Hit(is_hit ? t : far, is_hit ? float(part.id) : -1.0$no_steps);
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
    Hit hit = trace_glass(origin, direction, far, tolerance);
    far = min(far, hit.t + $glass_yield * (tolerance + $tolerance_rate * hit.t));
    Hit opaque = trace_opaque(origin, direction, far, tolerance);
    if (opaque.part < 0.0) opaque.t = hit.t;
    keep_hit(hit, opaque);
    return hit;
}

@section sharp_shadow
float sharp_shadow(vec3 origin, vec3 direction, float far, float tolerance) {
@if table
    Hit hit = Hit(far, -1.0$no_steps);
    $visits
    return hit.part < 0.0 ? 1.0 : 0.0;
@else
    return $name(origin, direction, far, tolerance).part < 0.0 ? 1.0 : 0.0;
@end
}

@section shade_walk
// One step along a shadow ray. The walk holds t, and the darkness so far in w.
vec4 shade_walk(vec4 walk, $distances d, float room, float tolerance, float reach)

@section shade
float $visitor(${part}vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    $to_local
    vec2 span = clip_cone(part.low, part.high, origin, direction, far, spread);
    vec4 walk = vec4(span.x, 0.0, 0.0, 0.0);
    for (int i = 0; i < $most_steps && span.x <= span.y; i++) {
        $distances d = part_distance(part, origin + walk.x * direction);
        walk = shade_walk(walk, d, room_at(part, origin + walk.x * direction, d$clearance), tolerance, spread);
        if (walk.w >= 1.0 || walk.x > span.y) break;
    }
    return max(1.0 - walk.w, 0.0);
}

@section shade_plane
float shade_plane(Part part, vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    return meet_plane(part, origin, direction, far, tolerance).part < 0.0 ? 1.0 : 0.0;
}

@section soft_shadow
float soft_shadow(vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    float light = 1.0;
    $visits
    return light;
}

@section glow_walk
// One step through a halo. The walk holds t, where the halo takes its color, and its light.
vec4 glow_walk(vec4 walk, $distances d, float tolerance, float reach)

@section halo
vec3 $visitor(${part}vec3 origin, vec3 direction, float far, float tolerance) {
    vec3 from = ${turn}origin$shift, along = ${turn}direction;
    vec2 span = clip(part.low - part.glow, part.high + part.glow, from, along, far);
    if (span.x > span.y) return vec3(0.0);
    vec4 walk = vec4(span.x, 0.0, 0.0, 0.0);
    for (int i = 0; i < $most_steps; i++) {
        walk = glow_walk(walk, part_distance(part, from + walk.x * along), tolerance, part.glow);
        if (walk.w >= 1.0 || walk.x > span.y) break;
    }
    return walk.z * surface_at(float(part.id), origin + walk.y * direction, -direction, vec2(0.0)).emission;
}

@section glow_along
vec3 glow_along(vec3 origin, vec3 direction, float far, float tolerance) {
    vec3 light = vec3(0.0);
    $visits
    return light;
}

@section approach
float $visitor(${part}vec3 point, float least) {
    vec3 p = ${turn}point$shift;
    if (box_gap(part, p) > max(least, 0.0)) return least;
    return min(least, room_at(part, p, part_distance(part, p)$clearance));
}

@section clearance_at
float clearance_at(vec3 point, float least) {
    $visits
    return least;
}

@section enclose
// Notes the part and its place in the script, if it holds the point and comes after the last.
void enclose(Part part, vec3 point, inout ivec2 last) {
    vec3 p = ${turn}point$shift;
    if ($order > last.y && p == clamp(p, part.low, part.high) && part_distance(part, p)$clearance < 0.0)
        last = ivec2(part.id, $order);
}

@section glass_at
// The last glass part that holds a point, or -1.
float glass_at(vec3 point) {
    ivec2 last = ivec2(-1);
    $visits
    return float(last.x);
}
