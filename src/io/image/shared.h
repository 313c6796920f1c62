// Decoded images, shared among the scripts that are alive. The window compiles a save while the
// script before it is still on show, so an image is only decoded again when its bytes change.
#pragma once

#include "io/image/read.h"

// As `image_decode`, but the texels may be another arena's too. They last until this one is freed.
const char *image_share(Arena *arena, const void *bytes, size_t size, Image *image);
