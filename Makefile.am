# One makefile for the whole tree. Each folder lists its own files in a fragment that is included
# below. Everything but `main` goes into one static library, which the unit tests link too.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -Isrc -I$(srcdir)/grammar -Igrammar -I$(srcdir)/tests \
	$(LIBRARIES_CFLAGS) $(CMOCKA_CFLAGS)
warnings = -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith \
	-Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers $(WERROR)
# Compilers differ on when they fuse a * b + c, which would change pictures from build to build.
AM_CFLAGS = -std=gnu11 -pthread -fno-math-errno -ffp-contract=off $(warnings)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

noinst_LIBRARIES = libsdfc.a
libsdfc_a_SOURCES =
nodist_libsdfc_a_SOURCES =

# Sources that are built once for each instruction set need libraries of their own.
kernel_libraries =
noinst_LIBRARIES += $(kernel_libraries)

# The engines call back into the main library.
sdfc_libraries = libsdfc.a $(kernel_libraries) libsdfc.a $(LIBRARIES_LIBS) -lm
LDADD = $(sdfc_libraries) $(CMOCKA_LIBS)

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
dist_man_MANS =
library_files =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = bootstrap

include src/base/module.am
include src/syntax/module.am
include src/ir/module.am
include src/scene/module.am
include src/library/shading/module.am
include src/library/march/module.am
include src/library/module.am
include src/reference/module.am
include src/glsl/module.am
include src/script/module.am
include src/script/glsl/module.am
include src/cpu/module.am
include src/shader/module.am
include src/shader/dialect/module.am
include src/gl/module.am
include src/mesh/module.am
include src/io/image/module.am
include src/io/video/module.am
include src/io/font/module.am
include src/io/mesh/module.am
include src/io/vector/module.am
include src/io/drawing/module.am
include src/io/model/module.am
include src/sampled/module.am
include src/render/module.am
include src/preview/module.am
include src/lsp/module.am
include src/cli/module.am
include tests/bench/module.am
include tests/fuzz/module.am

# The version is a flag, and make does not follow flags.
src/cli/options/options.$(OBJEXT) src/cli/tasks/stamp.$(OBJEXT) src/lsp/server.$(OBJEXT) \
    src/lsp/features/library_copy.$(OBJEXT): $(srcdir)/configure.ac

# pytest runs every test, the cmocka programs among them, so that there is one count.
check-local: all $(check_PROGRAMS)
	SDFC_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
	    $(PYTHON) -m pytest $(PYTEST_FLAGS) '$(abs_srcdir)/tests'

# The installed program must need nothing from the source tree.
installcheck-local:
	cd / && name=`echo sdfc | sed '$(transform)'` && for format in png glsl stl; do \
	    echo 'text("sdfc").extrude()' | \
	        '$(DESTDIR)$(bindir)'/"$$name" - --format $$format -o - > /dev/null || exit; \
	done

# `make lint LINT=src/mesh` checks one folder or file.
LINT = src tests
.PHONY: lint
lint: $(BUILT_SOURCES)
	(cd '$(srcdir)' && find $(LINT) -name '*.c') | xargs -P`nproc` -I{} \
	    clang-tidy --quiet '$(srcdir)/{}' -- $(DEFS) $(AM_CPPFLAGS) -std=gnu11 \
	    -fno-caret-diagnostics

# These folders go into a release whole, less what a build or a run has left in them.
dist-hook:
	tar -c -C '$(srcdir)' --mode=u+w --exclude='.*' --exclude='*.o' --exclude=__pycache__ \
	    --exclude=node_modules docs editors examples tests | tar -x -C '$(distdir)'
	cd '$(distdir)' && rm -f $(check_PROGRAMS) $(EXTRA_PROGRAMS)
