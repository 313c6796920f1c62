// Distance functions in the idioms of Shadertoy. test_ports.py runs each `map_…` as it stands, and
// as a script. As in a script, each body has braces.

mat2 turn(float a) { float c = cos(a); float s = sin(a); return mat2(c, -s, s, c); }
mat2 golfed_turn(float a) { return mat2(cos(a + vec4(0, 11, 33, 0))); }
float dot2(vec2 v) { return dot(v, v); }

float box(vec3 p, vec3 b) {
    vec3 q = abs(p) - b;
    return length(max(q, 0.)) + min(max(q.x, max(q.y, q.z)), 0.);
}

float soft_min(float a, float b, float k) {
    float h = clamp(.5 + .5*(b-a)/k, 0., 1.);
    return mix(b, a, h) - k*h*(1.-h);
}

vec2 nearer(vec2 a, vec2 b) { return a.x<b.x ? a : b; }

float map_materials(vec3 p) {
    vec2 res = vec2(p.y + 1., 0.);
    res = nearer(res, vec2(length(p - vec3(0, sin(iTime), 0)) - .5, 1.));
    res = nearer(res, vec2(box(p.zyx, vec3(.3, .2, 1)), 2.));
    return res.x + .01*res.y;
}

float map_early_returns(vec3 p) {
    p = abs(p);
    float m = p.x + p.y + p.z - 1.2;
    vec3 q = vec3(0);
    if (3.0*p.x < m) { q = p.xyz; }
    else if (3.0*p.y < m) { q = p.yzx; }
    else if (3.0*p.z < m) { q = p.zxy; }
    else { return m*0.57735027; }
    float k = clamp(0.5*(q.z - q.y + 1.2), 0.0, 1.2);
    return length(vec3(q.x, q.y - 1.2 + k, q.z - k));
}

float map_signs(vec3 p) {
    vec2 q = vec2(length(p.xz), p.y);
    vec2 slope = vec2(-.5, 2.);
    vec2 cap = vec2(q.x - min(q.x, (q.y<0.) ? 1. : .5), abs(q.y) - 1.);
    vec2 side = q - vec2(.5, 1) + slope*clamp(dot(vec2(.5, 1) - q, slope)/dot2(slope), 0., 1.);
    float s = (side.x<0. && cap.y<0.) ? -1. : 1.;
    return s*sqrt(min(dot2(cap), dot2(side)));
}

float map_folds(vec3 p) {
    float s = 1.;
    for (int i = 0; i < 5; i++) {
        p = abs(p) - vec3(.4, .2, .3)/s;
        if (p.x < p.y) { p.xy = p.yx; }
        p.xz = p.x < p.z ? p.zx : p.xz;
        p.xy *= turn(.3 + iTime*.1);
        p.yz = golfed_turn(float(i)) * p.yz;
        s *= 1.3;
    }
    return box(p, vec3(.1));
}

float map_sponge(vec3 p) {
    float d = box(p, vec3(1.5));
    float s = 1.;
    for (int m = 0; m < 3; m++) {
        vec3 a = mod(p*s, 2.) - 1.;
        s *= 3.;
        vec3 r = abs(1. - 3.*abs(a));
        vec3 c = max(r, r.yzx);
        d = max(d, (min(c.x, min(c.y, c.z)) - 1.)/s);
    }
    return d;
}

float map_bulb(vec3 p) {
    vec3 z = p*.6;
    float dr = 1.;
    float r = 0.;
    for (int i = 0; i < 4; i++) {
        r = length(z);
        if (r > 2.) { break; }
        float theta = acos(z.z/r)*3.;
        float phi = atan(z.y, z.x)*3.;
        dr = pow(r, 2.)*3.*dr + 1.;
        z = pow(r, 3.)*vec3(sin(theta)*cos(phi), sin(phi)*sin(theta), cos(theta)) + p*.6;
    }
    return .5*log(r)*r/dr;
}

float map_inversions(vec3 p) {
    vec4 q = vec4(p, 1);
    for (int i = 0; i < 3; i++) {
        q.xyz = clamp(q.xyz, -1., 1.)*2. - q.xyz;
        q *= 2./clamp(dot(q.xyz, q.xyz), .5, 1.);
        q += vec4(p, 1);
    }
    return length(q.xyz)/q.w;
}

float map_polar(vec3 p) {
    float sector = 6.2831853/7.;
    float a = atan(p.z, p.x) + sector*.5;
    float id = floor(a/sector);
    p.xz = vec2(cos(mod(a, sector) - sector*.5), sin(mod(a, sector) - sector*.5))*length(p.xz);
    p.y -= .2*sin(id) * step(0., id) * sign(p.x);
    return soft_min(length(p - vec3(1, 0, 0)) - .3, length(p) - .6, .4);
}

float map_cells(vec3 p) {
    vec2 cell = floor(p.xz);
    float d = 8.;
    for (int j = -1; j <= 1; j++) {
        for (int i = -1; i <= 1; i++) {
            if (i == 0 && j == 0) { continue; }
            vec2 id = cell + vec2(i, j);
            d = min(d, length(id + .5 + .4*sin(id.yx*2.3 + iTime) - p.xz));
        }
    }
    return p.y - smoothstep(1.5, .2, d) + .1*fract(p.x) + .1*round(p.z);
}

float map_octaves(vec3 p) {
    mat3 m = mat3(0., .8, .6, -.8, .36, -.48, -.6, -.48, .64);
    float sum = 0.;
    for (int i = 0; i < 20; i++) {
        sum += exp2(-float(i))*dot(sin(p), cos(p.zxy));
        p = m*p*1.1 + p*transpose(m)*.05;
        p[1] += m[2][1];
    }
    return sum;
}

float map_mirrors(vec3 p) {
    vec3 n = normalize(cross(p, vec3(1, 2, 3)));
    p -= 2.*min(0., dot(p, n.yzx))*n.yzx;
    p = reflect(p, n.zxy) + refract(normalize(p), n, .7);
    p = mix(p, -p, lessThan(p, vec3(.1)));
    return distance(p.xy, p.zx) + tanh(p.z) - -inversesqrt(2. + p.y*p.y);
}
