// Brings a picture's colours to sRGB, in place, with Little CMS. Integers keep the sRGB curve and
// floats stay linear. A profile that cannot be used is ignored, as browsers ignore it.
#include <float.h>
#include <lcms2.h>

#include "base/math/srgb.h"
#include "base/system/dynamic.h"
#include "io/image/decode/raster.h"

// clang-format off
#define USED_FUNCTIONS(X) \
    X(cmsOpenProfileFromMem) X(cmsCreateRGBProfile) X(cmsCloseProfile) X(cmsGetColorSpace) \
    X(cmsBuildParametricToneCurve) X(cmsFreeToneCurve) X(cmsCreateTransform) X(cmsDoTransform) \
    X(cmsDeleteTransform)
// clang-format on
DYNAMIC_LIBRARY(cms, LCMS_LIBRARY, USED_FUNCTIONS)

static const double srgb_chromaticities[4][2] = {
    {0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}, {0.3127, 0.329}};

// Programs write a gamma of 1 / 2.2 where they mean sRGB.
static bool has_own_gamma(const Raster *raster) {
    return raster->gamma > 0 && fabs(raster->gamma - 1 / 2.2) > 0.005;
}

static bool has_own_primaries(const Raster *raster) {
    for (int i = 0; i < 8 && raster->chromaticities[3][1] > 0; i++)
        if (fabs(raster->chromaticities[i / 2][i % 2] - srgb_chromaticities[i / 2][i % 2]) > 1e-3)
            return true;
    return false;
}

// A gamma of 0 stands for the sRGB curve.
static cmsHPROFILE make_profile(const double xy[4][2], double gamma) {
    static const double srgb_curve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    cmsToneCurve *curve = gamma ? cms.cmsBuildParametricToneCurve(NULL, 1, &(double){1 / gamma})
                                : cms.cmsBuildParametricToneCurve(NULL, 4, srgb_curve);
    cmsCIExyYTRIPLE primaries = {
        {xy[0][0], xy[0][1], 1}, {xy[1][0], xy[1][1], 1}, {xy[2][0], xy[2][1], 1}};
    cmsHPROFILE profile = cms.cmsCreateRGBProfile(&(cmsCIExyY){xy[3][0], xy[3][1], 1}, &primaries,
                                                  (cmsToneCurve *[]){curve, curve, curve});
    cms.cmsFreeToneCurve(curve);
    return profile;
}

// The fourth number of each texel is left as it is.
static bool transform_texels(Raster *raster, cmsHPROFILE from, cmsHPROFILE to) {
    TexelKind kind = raster->texels.kind;
    cmsUInt32Number depth = BYTES_SH(kind) | FLOAT_SH(kind == TEXELS_FLOATS);
    cmsUInt32Number rgba = COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | EXTRA_SH(1) | depth;
    cmsUInt32Number grey = COLORSPACE_SH(PT_GRAY) | CHANNELS_SH(1) | EXTRA_SH(3) | depth;
    cmsUInt32Number format = raster->is_cmyk                                ? TYPE_CMYK_8_REV
                             : cms.cmsGetColorSpace(from) == cmsSigGrayData ? grey
                                                                            : rgba;
    // The optimiser would resample 16 bits onto a coarse grid.
    cmsHTRANSFORM transform = cms.cmsCreateTransform(
        from, format, to, rgba, INTENT_PERCEPTUAL, kind == TEXELS_BYTES ? 0 : cmsFLAGS_NOOPTIMIZE);
    if (!transform) return false;
    cms.cmsDoTransform(transform, raster->texels.numbers, raster->texels.numbers,
                       (cmsUInt32Number)raster_pixels(raster));
    cms.cmsDeleteTransform(transform);
    return true;
}

static bool apply_profile(Raster *raster) {
    bool is_linear = raster->texels.kind == TEXELS_FLOATS;
    double gamma = is_linear ? 1 : has_own_gamma(raster) ? raster->gamma : 0;
    cmsHPROFILE to = make_profile(srgb_chromaticities, is_linear);
    cmsHPROFILE from =
        raster->profile
            ? cms.cmsOpenProfileFromMem(raster->profile, (cmsUInt32Number)raster->profile_size)
            : make_profile((const double(*)[2])raster->chromaticities, gamma);
    bool is_applied = from && transform_texels(raster, from, to);
    if (from) cms.cmsCloseProfile(from);
    cms.cmsCloseProfile(to);
    return is_applied;
}

// With no profile, each colour is its ink times the black.
static void drop_black_ink(Raster *raster, bool is_converted) {
    uint8_t *pixel = raster->texels.numbers;
    for (size_t count = raster_pixels(raster); count-- > 0; pixel += 4) {
        for (int i = 0; i < 3 && !is_converted; i++)
            pixel[i] = (uint8_t)((pixel[i] * pixel[3] + 127) / 255);
        pixel[3] = UINT8_MAX;
    }
}

// No number may be negative, infinite or NaN. An infinite half is one that passed 65504.
static void clamp_floats(Raster *raster) {
    float *numbers = raster->texels.numbers;
    for (size_t i = 0; i < 4 * raster_pixels(raster); i++) {
        float value = numbers[i] > FLT_MAX ? 65504 : numbers[i] > 0 ? numbers[i] : 0;
        numbers[i] = i % 4 == 3 && value > 1 ? 1 : value;
    }
}

static void make_table(Raster *raster, bool uses_gamma) {
    int max = raster->texels.kind == TEXELS_WORDS ? UINT16_MAX : UINT8_MAX;
    float *linear = ARENA_ARRAY(raster->arena, float, max + 1);
    for (int i = 0; i <= max; i++)
        linear[i] = (float)(uses_gamma ? pow((double)i / max, 1 / raster->gamma)
                                       : srgb_to_linear((double)i / max));
    raster->texels.linear = linear;
}

const char *raster_convert_colors(Raster *raster) {
    bool is_converted = false;
    if (raster->profile || has_own_primaries(raster)) {
        const char *problem = cms_load();
        if (problem) return problem;
        is_converted = apply_profile(raster);
    }
    if (raster->is_cmyk) drop_black_ink(raster, is_converted);
    if (raster->texels.kind == TEXELS_FLOATS)
        clamp_floats(raster);
    else
        make_table(raster, !is_converted && has_own_gamma(raster));
    return NULL;
}
