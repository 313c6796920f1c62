#!/bin/sh
# Prints the C source that holds the library: embed.sh SOURCE_FOLDER FILE...
set -eu
cd "$1"
shift

echo '#include "script/library.h"'
count=0
for file; do
    echo "static const char text_${count}[] = \"\""
    LC_ALL=C sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$file"
    echo ';'
    count=$((count + 1))
done

echo 'const Source library_sources[] = {'
count=0
for file; do
    echo "{\"${file#src/}\", text_$count, sizeof text_$count - 1, true},"
    count=$((count + 1))
done
echo '};'
echo "const int library_source_count = $count;"
