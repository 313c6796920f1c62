@@ Instances, and the queries about them; see instances.c and queries.c. A loop that works out a distance is
@@ left from its bottom, since llvmpipe runs the rest of a trip even after every pixel has left.

@section types
struct Hit { float t, instance$steps; };

@section instance
@if is_moved
// A shape's place: the way from the world to its own coordinates, and a box around it there.
@end
@if solo
const struct Instance { int id;$turn_field vec3$shift_field low, high;$glow_field } instance = $solo_place;
@else
struct Instance { int id;$turn_field vec3$shift_field low, high;$glow_field$row_field };
@end

@section surface
struct ${prefix}Surface {$fields };

@section surface start
    if (id < 0.0) return $nothing;
@unless solo
    Instance instance = instance_at(int(id));
@end
@if reads_point
    vec3 p = ${turn}point$shift;
@end
@if reads_normal
    vec3 n = ${turn}normal;
@end
@if reads_view
    vec3 v = ${turn}view;
@end

@section traits_of
// 1 if every zero is a surface, 2 for a fractal, 4 if no safe step is known,
// 8 if the distance may understate, 16 if unsigned, 32 if rays need no march.
int traits_of(Instance instance)

@section instance_segment
// The share of the way `ahead` that keeps its sign, the share before a jump, the value and the distance.
vec4 instance_segment(Instance instance, vec3 p, vec3 ahead)

@section source_distance
// The distance of only those instances that may understate it, which is less for a driver to inline.
$distances source_distance(Instance instance, vec3 p)

@section instance_ray
// Where a ray from p first meets the surface.
float instance_ray(Instance instance, vec3 p, vec3 direction)

@section instance_normal
vec4 instance_normal(Instance instance, vec3 p, vec4 onto)

@section normal_at
vec4 $name(float id, vec3 point, vec3 onto, float spacing) {
@if has_instances
@unless solo
    Instance instance = instance_at(int(max(id, 0.0)));
@end
@if is_plane
    if ($is_plane) return vec4(vec3(0.0, 1.0, 0.0)$turn_back, 0.0);
@end
@if is_moved
    point = ${turn}point$shift;
@end
@if any_is_ranged
    if ($is_ranged) {
        vec4 found = instance_normal(instance, point, vec4(${turn}onto, max(spacing, $finest_spacing * length(point))));
        return vec4(found.xyz$turn_back, found.w);
    }
@end
@if all_is_ranged
    return vec4(0.0);
@else
    vec4 sum = vec4(0.0);
@if solo
    for (int i = 0; i < 4; i++) {
@else
    for (int i = 0;; i++) {
@end
        vec3 corner = vec3(ivec3(9, 12, 10) >> i & 1) * 2.0 - 1.0;
        sum += vec4(corner, 0.25) * $distance(instance, point + corner * max(spacing, $finest_spacing * length(point)))$clearance;
@unless solo
        if (i == 3) break;
@end
    }
    return vec4(sum.xyz$turn_back / max(length(sum.xyz), 1e-30), sum.w);
@end
@else
    return vec4(0.0);
@end
}

@section leaders
// Here each pixel works for itself.
float leader_of(float source, vec3 point, float reach) { return 0.0; }
float leaders_answer(float leader, float own) { return own; }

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
@@ A `mix` by numbers may be worked out as a + t * (b - a), which loses `far` beside a huge a.
    vec3 off = min(mix(vec3(far), a, lessThan(up, vec3(0.0))), mix(vec3(far), b, lessThan(down, vec3(0.0))));
    return vec2($early * max(max(on.x, on.y), max(on.z, 0.0)), min(min(off.x, off.y), min(off.z, far)));
}

@section room_at
float box_gap(Instance it, vec3 p) { return distance(p, clamp(p, it.low, it.high)); }
float room_at(Instance it, vec3 p, float d) { return box_gap(it, p) > 0.0 ? max(d, box_gap(it, p)) : d; }

@section nodes
// A box around some instances. A search's cursor is the next node, and a range of instances to visit.
struct Node { vec3 low, high; uint bits; };

Node node_at(int index) {
    const vec3 corner = $corner, cell = $cell;
    uvec4 words = $nodes(index);
    vec3 low = vec3(ivec3(words.xyz & 0xffffu)), high = vec3(ivec3(words.xyz >> 16));
    return Node(corner + cell * low, corner + cell * high, words.w);
}

bool is_searching(ivec3 cursor) { return cursor.y == cursor.z && cursor.x < $node_count; }

// A leaf links to its first instance, and any other node to the one after all that it holds.
void descend(inout ivec3 cursor, Node node, bool is_met) {
    int link = int(node.bits >> 8), count = int(node.bits & 15u);
    cursor.x = is_met || count > 0 ? cursor.x + 1 : link;
    if (is_met) cursor.yz = ivec2(link, link + count);
}

@section next_on_ray
bool next_on_ray(inout ivec3 cursor$kind_parameter, vec3 origin, vec3 direction, float far, float room) {
    if (is_searching(cursor)) do {
        Node node = node_at(cursor.x);
        vec2 span = clip(node.low - room, node.high + room, origin, direction, far);
        descend(cursor, node, span.x <= span.y$kind_test);
    } while (is_searching(cursor));
    return cursor.y < cursor.z;
}

@section next_in_cone
bool next_in_cone(inout ivec3 cursor$kind_parameter, vec3 origin, vec3 direction, float far, float spread) {
    if (is_searching(cursor)) do {
        Node node = node_at(cursor.x);
        vec2 span = clip_cone(node.low, node.high, origin, direction, far, spread);
        descend(cursor, node, span.x <= span.y$kind_test);
    } while (is_searching(cursor));
    return cursor.y < cursor.z;
}

@section next_near
bool next_near(inout ivec3 cursor$kind_parameter, vec3 point, float reach) {
    if (is_searching(cursor)) do {
        Node node = node_at(cursor.x);
        float gap = distance(point, clamp(point, node.low, node.high));
        descend(cursor, node, gap <= max(reach, 0.0)$kind_test);
    } while (is_searching(cursor));
    return cursor.y < cursor.z;
}

@section search
for (ivec3 cursor = ivec3(0, 0, $loose_count); $goes_on$search(cursor, $limits);) {
    Instance instance = instance_at(cursor.y++);
@if mixed
    if ((kind_of(instance) & $kind) != 0) $visit
@else
    $visit
@end
}

@section hit_march
// One step towards a surface. The march holds t, and a 1 in w once it has arrived.
vec4 hit_march(vec4 march, $distances d, float tolerance, float reach, int count$touches_parameter)

@section ranged_hit_step
// The same for a formula with no safe step. It tries the length in z.
vec4 ranged_hit_step(vec4 march, vec4 d, float tolerance, float reach, int count$touches_parameter)

@section start
@if any_is_ranged
vec4 march = vec4(span.x, 0.0, $is_ranged ? $first_trial * (span.y - span.x) : 0.0, 0.0);
@else
vec4 march = vec4(span.x, 0.0, 0.0, 0.0);
@end

@section keep_hit
@if steps
void keep_hit(inout Hit hit, Hit next) { hit = Hit(next.t, next.instance < 0.0 ? hit.instance : next.instance, hit.steps + next.steps); }
@else
void keep_hit(inout Hit hit, Hit next) { if (next.instance >= 0.0) hit = next; }
@end

@section meet
Hit $visitor(${instance}vec3 origin, vec3 direction, float far, float tolerance) {
    $to_local
@if any_is_solved
@if all_is_solved
    $solve
@else
    if ($is_solved) {
        $solve
    }
@end
@end
@unless all_is_solved
@if cones_only
    vec2 span = clip_cone(instance.low, instance.high, origin, direction, far, 0.0);
@else
    vec2 span = clip(instance.low, instance.high, origin, direction, far);
@end
    $start
@if steps
    float steps = 0.0;
@end
    for (int i = 0; i < $max_steps && span.x <= span.y; i++) {
@if steps
        steps++;
@end
@if any_is_ranged
        if ($is_ranged)
            march = ranged_hit_step(march, instance_segment(instance, origin + march.x * direction, march.z * direction), tolerance, span.y, i$touches_argument);
@unless all_is_ranged
        else
@end
@end
@unless all_is_ranged
        march = hit_march(march, instance_distance(instance, origin + march.x * direction), tolerance, span.y, i$touches_argument);
@end
        if (march.w >= 1.0 || march.x > span.y) break;
    }
    return Hit(march.w >= 1.0 ? min(march.x, far) : far, march.w >= 1.0 && march.x < far ? float(instance.id) : -1.0$steps);
@end
}

@section solve
float t = instance_ray(instance, origin, direction);
return Hit(min(t, far), t < far ? float(instance.id) : -1.0$no_steps);

@section meet_plane
Hit meet_plane(Instance instance, vec3 origin, vec3 direction, float far, float tolerance) {
    $to_local
    float t = -origin.y / direction.y;
    bool is_hit = t > 0.0 && t < far;
    return Hit(is_hit ? t : far, is_hit ? float(instance.id) : -1.0$no_steps);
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
    if (opaque.instance < 0.0) opaque.t = hit.t;
    keep_hit(hit, opaque);
    return hit;
}

@section sharp_shadow
float sharp_shadow(vec3 origin, vec3 direction, float far, float tolerance) {
@if table
    Hit hit = Hit(far, -1.0$no_steps);
    $visits
    return hit.instance < 0.0 ? 1.0 : 0.0;
@else
    return $name(origin, direction, far, tolerance).instance < 0.0 ? 1.0 : 0.0;
@end
}

@section shade_march
// One step along a shadow ray. The march holds t, and the darkness so far in w.
vec4 shade_march(vec4 march, $distances d, float room, float tolerance, float reach)

@section ranged_shade_step
vec4 ranged_shade_step(vec4 march, vec4 d, float room, float tolerance, float reach, int count)

@section shade
$shade_type $visitor(${instance}vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    $to_local
    vec2 span = clip_cone(instance.low, instance.high, origin, direction, far, spread);
    $start
@if sources
    float darkest = 0.0;
@end
    for (int i = 0; i < $max_steps && span.x <= span.y; i++) {
@if sources
        vec4 before = march;
@end
@if any_is_ranged
        if ($is_ranged) {
            vec4 d = instance_segment(instance, origin + march.x * direction, march.z * direction);
            march = ranged_shade_step(march, d, room_at(instance, origin + march.x * direction, d.w), tolerance, spread, i);
        }
@unless all_is_ranged
        else {
            $shade_step
        }
@end
@else
        $shade_step
@end
@if sources
        if (march.w > before.w) darkest = before.x;
@end
        if (march.w >= 1.0 || march.x > span.y) break;
    }
@if sources
    return vec3(max(1.0 - march.w, 0.0), $understates ? float(instance.id) : -1.0, darkest);
@else
    return max(1.0 - march.w, 0.0);
@end
}

@section shade_step
$distances d = instance_distance(instance, origin + march.x * direction);
march = shade_march(march, d, room_at(instance, origin + march.x * direction, d$clearance), tolerance, spread);

@section shade_plane
$shade_type shade_plane(Instance instance, vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    float light = meet_plane(instance, origin, direction, far, tolerance).instance < 0.0 ? 1.0 : 0.0;
@if sources
    return vec3(light, -1.0, 0.0);
@else
    return light;
@end
}

@section darken
void darken(inout vec3 light, vec3 next) { if (next.x < light.x) light = next; }

@section soft_shadow_source
// The light, the instance that takes most of it if its distance may understate, and where along the ray.
vec3 soft_shadow_source(vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    vec3 light = vec3(1.0, -1.0, 0.0);
    $visits
    return light;
}

@section soft_shadow
float soft_shadow(vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    float light = 1.0;
    $visits
    return light;
}

@section glow_march
// One step through a halo. The march holds t, where the halo takes its color, and its light.
vec4 glow_march(vec4 march, $distances d, float tolerance, float reach)

@section halo
vec3 $visitor(${instance}vec3 origin, vec3 direction, float far, float tolerance) {
    vec3 from = ${turn}origin$shift, along = ${turn}direction;
    vec2 span = clip(instance.low - instance.glow, instance.high + instance.glow, from, along, far);
    if (span.x > span.y) return vec3(0.0);
    vec4 march = vec4(span.x, 0.0, 0.0, 0.0);
    for (int i = 0; i < $max_steps; i++) {
        march = glow_march(march, instance_distance(instance, from + march.x * along), tolerance, instance.glow);
        if (march.w >= 1.0 || march.x > span.y) break;
    }
    return march.z * surface_at(float(instance.id), origin + march.y * direction, -direction, -direction, vec2(0.0)).emission;
}

@section glow_along
vec3 glow_along(vec3 origin, vec3 direction, float far, float tolerance) {
    vec3 light = vec3(0.0);
    $visits
    return light;
}

@section approach
float $visitor(${instance}vec3 point, float least) {
    vec3 p = ${turn}point$shift;
    if (box_gap(instance, p) > max(least, 0.0)) return least;
    return min(least, room_at(instance, p, instance_distance(instance, p)$clearance));
}

@section clearance_at
float clearance_at(vec3 point, float least) {
    $visits
    return least;
}

@section approach_source
vec2 $visitor(${instance}vec3 point, vec2 least) {
    vec3 p = ${turn}point$shift;
    if (box_gap(instance, p) > max(least.x, 0.0)) return least;
    float room = room_at(instance, p, instance_distance(instance, p)$clearance);
@if is_plane
    if ($is_plane) return room < least.x ? vec2(room, -1.0) : least;
@end
    return room < least.x ? vec2(room, $understates ? float(instance.id) : -1.0) : least;
}

@section clearance_source
vec2 clearance_source(vec3 point, vec2 least) {
    $visits
    return least;
}

@section enclose
// Notes the instance and its place in the script, if it holds the point and comes after the last.
void enclose(Instance instance, vec3 point, inout ivec2 last) {
    vec3 p = ${turn}point$shift;
    if ($order > last.y && p == clamp(p, instance.low, instance.high) && instance_distance(instance, p)$clearance < 0.0)
        last = ivec2(instance.id, $order);
}

@section glass_at
// The last glass instance that holds a point, or -1.
float glass_at(vec3 point) {
    ivec2 last = ivec2(-1);
    $visits
    return float(last.x);
}
