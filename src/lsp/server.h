// The language server, for `sdfc --lsp`.
#pragma once

#include <stdio.h>

// Answers an editor until it says `exit` or closes `in`. Returns the exit status.
int lsp_serve(FILE *in, FILE *out, const char *const *import_folders, int import_folder_count);
