// The film stands between a job and a back end, for the pictures that need more than the mean of
// their samples: it traces the photons, moves the scene while the shutter is open, stops at a
// deadline, and filters the sums before they are encoded.
#pragma once

#include "render/backend.h"

typedef struct Film Film;

// The film keeps the photons from one round of a picture for the next.
Film *film_new(void);
void film_free(Film *film);

// The size of a job's `sums`, when its region is the whole picture.
size_t film_sums_size(const Scene *scene, int width, int height);

// Draws a job. With a deadline, its `sample_count` is lowered to what was finished. Returns NULL,
// or why the back end failed.
const char *film_draw(Film *film, Backend *backend, const Frame *frame, RenderJob *job);
