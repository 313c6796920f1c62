// GIF encoding, for video.c.
#pragma once

#include "io/video/video.h"

// Encodes the frames that wait in the video's temporary file. On failure errno says why.
bool gif_write(const Video *video);
