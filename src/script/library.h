// The files of src/library, as the build has put them into the program.
#pragma once

#include "base/source.h"

extern const Source library_sources[];
extern const int library_source_count;
