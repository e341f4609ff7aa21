#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The layers are read from the design document, so that it cannot drift from the code.
. selftests/tap.sh
shopt -s extglob

sed -n '/^  stat\.c /,/^  libcgperf$/p' Documentation/design.rst >"$TMP/layers"

# strays FOLDER: prints each include there that leaves its part for anywhere but a lower layer.
strays()
(
	cd "$1" || exit
	awk -F '"' '
	function part(path) { sub("/.*", "/", path); return path }
	NR == FNR { for (i = split($0, names, " "); i; i--) layer[names[i]] = NR; next }
	FNR == 1 { from = part(FILENAME); if (!(from in layer)) print FILENAME ": in no layer" }
	!/^#include "/ || !(from in layer) { next }
	{ to = part($2) }
	to == "command.h" && layer[from] == 1 { next }
	to != "command.h" && to ~ /\.h$/ { to = "libcgperf" }
	to == from { next }
	!(to in layer) || layer[to] <= layer[from] { print FILENAME ": " $2 }
	' "$TMP/layers" !(main).c +([a-z])/*.[ch]
)

tool_includes_downwards()
{
	local found

	found=$(strays user/cgperf)
	equal "$found" ""
}

library_stands_alone()
{
	local header

	grep -hoP '^#include "\K[^"]+' user/lib/*.[ch] | sort -u >"$TMP/headers"
	while read -r header; do
		lacks "$header" /
		test -f "user/lib/$header"
	done <"$TMP/headers"
}

strays_are_found()
{
	mkdir -p "$TMP"/tree/{cli,new,symbol}
	echo '#include "top.c"' >"$TMP/tree/stat.c"
	printf '#include "%s"\n' command.h target/tree.h >"$TMP/tree/cli/up.c"
	echo '#include "cli/text.h"' >"$TMP/tree/new/unlisted.c"
	printf '#include "%s"\n' cli/text.h sample/ring.h reason.h >"$TMP/tree/symbol/side.c"
	diff - <(strays "$TMP/tree") <<-END
		stat.c: top.c
		cli/up.c: command.h
		cli/up.c: target/tree.h
		new/unlisted.c: in no layer
		symbol/side.c: sample/ring.h
	END
}

check "the tool's includes run downwards" tool_includes_downwards
check "the library includes nothing of the tool" library_stands_alone
check "an include that runs up or sideways is found" strays_are_found
finish
