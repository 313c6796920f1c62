AC_INIT([sdfc], [0.2.0])
AC_CONFIG_SRCDIR([grammar/parser.y])
AC_CONFIG_AUX_DIR([.build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

dnl Without these, Autoconf's own checks would stop, and name no package.
AS_IF([! command -v "${MAKE-make}" >/dev/null], [AC_MSG_ERROR([install the Debian package make])])
AC_CHECK_TOOLS([CC], [gcc cc clang])
AS_IF([test -z "$CC"], [AC_MSG_ERROR([install these Debian packages: gcc libc6-dev])])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_CANONICAL_HOST
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

dnl Everything that is missing is named at once, by its Debian package.
missing=

AC_CHECK_PROGS([FLEX], [flex])
AS_IF([test -z "$FLEX"], [missing="$missing flex"])
AC_CHECK_PROGS([BISON], [bison])
AS_IF([test -z "$BISON"], [missing="$missing bison"])

AC_ARG_WITH([fonts],
  [AS_HELP_STRING([--with-fonts=DIR], [the folder that holds DejaVuSans.ttf and its family])],
  [font_folder=$withval],
  [for font_folder in /usr/share/fonts/truetype/dejavu /usr/share/fonts/dejavu /usr/share/fonts/TTF
   do test -f "$font_folder/DejaVuSans.ttf" && break; done])
AS_IF([test -f "$font_folder/DejaVuSans.ttf"], [], [missing="$missing fonts-dejavu-core"])
AC_DEFINE_UNQUOTED([FONT_FOLDER], ["$font_folder"])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install the Debian package pkgconf])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([install the Debian package pkgconf])])

dnl SDFC_REQUIRE(pkg-config module, Debian package)
modules=
AC_DEFUN([SDFC_REQUIRE],
  [PKG_CHECK_EXISTS([$1], [modules="$modules $1"], [missing="$missing $2"])])
SDFC_REQUIRE([cgif], [libcgif-dev])
SDFC_REQUIRE([epoxy], [libepoxy-dev])
SDFC_REQUIRE([freetype2], [libfreetype-dev])
SDFC_REQUIRE([glib-2.0 >= 2.68], [libglib2.0-dev])
SDFC_REQUIRE([jansson], [libjansson-dev])
SDFC_REQUIRE([libjpeg], [libjpeg-dev])
SDFC_REQUIRE([libzip], [libzip-dev])
SDFC_REQUIRE([sleef], [libsleef-dev])
SDFC_REQUIRE([spng], [libspng-dev])
SDFC_REQUIRE([zlib], [zlib1g-dev])

dnl SDFC_REQUIRE_LATE(pkg-config module, Debian package, library, macro) is for a library that is
dnl loaded when first needed; see src/base/system/dynamic.h. The macro is the file to load.
AC_CHECK_TOOL([OBJDUMP], [objdump])
AC_DEFUN([SDFC_REQUIRE_LATE],
  [SDFC_REQUIRE([$1], [$2])
   library=`$PKG_CONFIG --silence-errors --variable=libdir '$1'`/lib$3.so
   test -f "$library" || library=`$CC -print-file-name=lib$3.so`
   AC_DEFINE_UNQUOTED([$4], ["`$OBJDUMP -p "$library" 2>/dev/null | sed -n 's/^ *SONAME *//p'`"])])
SDFC_REQUIRE_LATE([lcms2], [liblcms2-dev], [lcms2], [LCMS_LIBRARY])
SDFC_REQUIRE_LATE([libwebpdemux], [libwebp-dev], [webpdemux], [WEBP_LIBRARY])
SDFC_REQUIRE_LATE([OpenEXR], [libopenexr-dev], [OpenEXRCore], [EXR_LIBRARY])
SDFC_REQUIRE_LATE([raqm], [libraqm-dev], [raqm], [RAQM_LIBRARY])
SDFC_REQUIRE_LATE([assimp], [libassimp-dev], [assimp], [ASSIMP_LIBRARY])
SDFC_REQUIRE_LATE([geos], [libgeos-dev], [geos_c], [GEOS_LIBRARY])
SDFC_REQUIRE_LATE([qhull_r], [libqhull-dev], [qhull_r], [QHULL_LIBRARY])
SDFC_REQUIRE_LATE([librsvg-2.0], [librsvg2-dev], [rsvg-2], [RSVG_LIBRARY])
SDFC_REQUIRE_LATE([sdl2 >= 2.26], [libsdl2-dev], [SDL2], [SDL_LIBRARY])
SDFC_REQUIRE_LATE([pangocairo], [libpango1.0-dev], [pangocairo-1.0], [PANGO_LIBRARY])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([install these Debian packages:$missing])])

PKG_CHECK_MODULES([LIBRARIES], [$modules])
dnl Other projects' headers are not held to our warnings.
LIBRARIES_CFLAGS=`echo " $LIBRARIES_CFLAGS" | sed 's/ -I/ -isystem /g'`

AC_SEARCH_LIBS([dlopen], [dl])

dnl Only the tests need these.
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
  [AC_MSG_WARN([make check needs the Debian package libcmocka-dev])])
AC_ARG_VAR([PYTHON], [the Python that has pytest, NumPy and Pillow, for make check])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin$PATH_SEPARATOR$PATH])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
