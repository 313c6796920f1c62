// WebP, through libwebp. Of an animation, the first frame is read.
#include <webp/demux.h>

#include "base/system/dynamic.h"
#include "io/image/decode/raster.h"

#define USED_FUNCTIONS(X)                                                                          \
    X(WebPDemuxInternal)                                                                           \
    X(WebPDemuxDelete) X(WebPDemuxGetChunk) X(WebPDemuxGetFrame) X(WebPDecodeRGBAInto)
DYNAMIC_LIBRARY(webp, WEBP_LIBRARY, USED_FUNCTIONS)

static const char *decode(Raster *raster, const WebPDemuxer *file) {
    WebPChunkIterator found;
    if (webp.WebPDemuxGetChunk(file, "EXIF", 1, &found))
        raster_read_exif(raster, found.chunk.bytes, found.chunk.size);
    if (webp.WebPDemuxGetChunk(file, "ICCP", 1, &found)) {
        raster->profile = found.chunk.bytes;
        raster->profile_size = found.chunk.size;
    }
    WebPIterator frame;
    if (!webp.WebPDemuxGetFrame(file, 1, &frame)) return RASTER_DAMAGED;
    const char *problem = raster_allocate(raster, frame.width, frame.height, TEXELS_BYTES);
    if (problem) return problem;
    return webp.WebPDecodeRGBAInto(frame.fragment.bytes, frame.fragment.size,
                                   raster->texels.numbers, 4 * raster_pixels(raster),
                                   4 * raster->width)
               ? NULL
               : RASTER_DAMAGED;
}

const char *raster_from_webp(Raster *raster, const uint8_t *bytes, size_t size) {
    const char *problem = webp_load();
    if (problem) return problem;
    WebPDemuxer *file =
        webp.WebPDemuxInternal(&(WebPData){bytes, size}, 0, NULL, WEBP_DEMUX_ABI_VERSION);
    problem = file ? decode(raster, file) : RASTER_DAMAGED;
    webp.WebPDemuxDelete(file);
    return problem;
}
