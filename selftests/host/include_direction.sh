#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The layers are read from CONTRIBUTING.md, so that it cannot drift from the code.
# Of the library, the tool may include <cgperf.h> and "internal/*.h"; the rest is private.
. selftests/tap.sh
shopt -s extglob

sed -n '/^```layers$/,/^libcgperf$/p' CONTRIBUTING.md | sed 1d >"$TMP/layers"
PRIVATE=$(cd user/lib && echo !(cgperf).h)

# strays FOLDER: prints each include there that leaves its part for anywhere but a lower layer.
strays()
(
	cd "$1" || exit
	awk -F '["<>]' -v private=" $PRIVATE " '
	function part(path) { sub("/.*", "/", path); return path }
	NR == FNR { for (i = split($0, names, " "); i; i--) layer[names[i]] = NR; next }
	FNR == 1 { from = part(FILENAME); if (!(from in layer)) print FILENAME ": in no layer" }
	/^#include </ && index(private, " " $2 " ") { print FILENAME ": " $2 }
	!/^#include "/ || !(from in layer) { next }
	{ to = part($2) }
	to == "command.h" && layer[from] == 1 { next }
	to == "internal/" { to = "libcgperf" }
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

# uses FOLDER OBJECTS: prints "A B" if A includes B or links to it. X.c and X.h are one file.
uses()
(
	local source objects=()

	cd "$1" || exit
	grep -roP '^#include "\K[^"]+' --include='*.[ch]' | sed -E 's/\.[ch](:|$)/ /g'
	for source in *.c */*.c; do
		objects+=("${source%c}o")
	done
	cd "$2" || exit
	nm -APg "${objects[@]}" | awk '{ sub(/\.o:$/, "", $1) }
		$3 == "U" { used[$1, $2]; next } { home[$2] = $1 }
		END { for (pair in used) if (split(pair, p, SUBSEP) && p[2] in home)
			print p[1], home[p[2]] }'
)

no_circles()
{
	uses user/cgperf "$BUILD/obj/user/cgperf" >"$TMP/uses"
	grep -q '^main stat/stat$' "$TMP/uses"
	tsort "$TMP/uses" >/dev/null
}

# b.c defines what a.h declares, so only the objects show that a uses b.
circles_are_found()
{
	mkdir -p "$TMP/circle/part"
	cd "$TMP/circle"
	echo 'int a(void), b(void);' >part/a.h
	printf '#include "part/a.h"\nint a(void) { return b(); }\n' >part/a.c
	printf '#include "part/a.h"\nint b(void) { return 0; }\n' >b.c
	gcc -I. -c -o part/a.o part/a.c
	gcc -I. -c b.c
	uses . . >pairs
	matches "$(tsort pairs 2>&1 || :)" 'loop'
}

library_stands_alone()
{
	local header

	grep -rhoP '^#include "\K[^"]+' user/lib | sort -u >"$TMP/headers"
	while read -r header; do
		matches "$header" '^(internal/)?[a-z_]+\.h$'
		test -f "user/lib/$header"
	done <"$TMP/headers"
}

shared_headers_keep_the_rest_private()
{
	equal "$(grep -hoP '^#include "\K(?!internal/)[^"]+' user/lib/internal/*.h)" ""
}

strays_are_found()
{
	mkdir -p "$TMP"/tree/{cli,new,symbol}
	echo '#include "top/view.h"' >"$TMP/tree/list.c"
	printf '#include "%s"\n' command.h target/tree.h >"$TMP/tree/cli/up.c"
	echo '#include "cli/text.h"' >"$TMP/tree/new/unlisted.c"
	printf '#include "%s"\n' cli/text.h sample/ring.h >"$TMP/tree/symbol/side.c"
	printf '#include %s\n' '<cgperf.h>' '"internal/reason.h"' '"client.h"' '<netlink.h>' \
		>"$TMP/tree/cli/lib.c"
	diff - <(strays "$TMP/tree") <<-END
		list.c: top/view.h
		cli/lib.c: client.h
		cli/lib.c: netlink.h
		cli/up.c: command.h
		cli/up.c: target/tree.h
		new/unlisted.c: in no layer
		symbol/side.c: sample/ring.h
	END
}

check "the tool's includes run downwards" tool_includes_downwards
check "no files of the tool use each other in a circle" no_circles
check "a circle through a shared header is found" circles_are_found
check "the library includes nothing of the tool" library_stands_alone
check "what it shares with the tool brings in nothing private" shared_headers_keep_the_rest_private
check "an include that runs up, sideways or into the library is found" strays_are_found
finish
