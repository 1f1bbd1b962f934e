#!/bin/sh
# embed.sh FILE...: writes C that holds the files, as embedded.h declares them.
set -eu

echo '#include "server/routes/embedded.h"'
number=0
rows=
for file; do
    number=$((number + 1))
    start=embedded_start_$number
    end=embedded_end_$number
    folder=${file%/*}
    printf '__asm__(".pushsection .rodata; %s: .incbin \\"%s\\"; %s: .popsection");\n' "$start" "$file" "$end"
    printf '__attribute__((visibility("hidden"))) extern const uint8_t %s[], %s[];\n' "$start" "$end"
    rows="${rows}{\"${folder##*/}\", \"${file##*/}\", $start, $end}, "
done
echo "const struct embedded_file embedded_files[] = {${rows}{0}};"
