// Writes a picture to the present folder as scene-001.png, or with the next number that is free.
#pragma once

#include "io/image/picture.h"

// The name comes from the script's. The outcome is posted as an EVENT_MESSAGE.
void screenshot_write(const Picture *picture, Pool *pool, const char *script_path);
