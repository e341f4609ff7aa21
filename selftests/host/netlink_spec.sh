#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The YNL spec and the uapi header describe the same protocol.
. selftests/tap.sh

HEADER=uapi/linux/cgperf.h

numbers_agree()
{
	PYTHONPATH=$YNL /usr/bin/python3 -B selftests/host/support/spec_to_c.py \
		Documentation/netlink/cgperf.yaml \
		"$YNL/../../../Documentation/netlink/genetlink-legacy.yaml" >"$TMP/spec.c"
	gcc -fsyntax-only -include "$HEADER" "$TMP/spec.c"
}

# Left out are the bounds of enums, which YNL derives, and what is not netlink.
names_in()
{
	gcc -fpreprocessed -dD -E -w -x c "$1" | grep -oE '\b(CGPERF_|struct cgperf_)\w+' |
		grep -vE '_UNSPEC$|_(CMD|A|A_[A-Z]+)_MAX$|_IOC_|_REGION_FILE$|_GENL_NAME$' | sort -u
}

nothing_is_missing()
{
	diff <(names_in "$HEADER") <(names_in "$TMP/spec.c")
}

# The header gives a type in a comment, but for the summary, which is all u64.
types_agree()
{
	local name type line

	while read -r name type; do
		line=$(grep -E "^\s$name( = [0-9]+)?," "$HEADER")
		case $type in
		pad)	matches "$name" '_PAD$' ;;
		binary)	matches "$line" '/\* [a-z0-9_ ]+\[]' ;;
		*)	[[ $name == *_A_SUMMARY_* && $type == u64 ]] ||
				matches "$line" "/\\* ${type}[: ]" ;;
		esac
	done < <(sed -En 's|.*\((\w+) ==.*// (\w+)|\1 \2|p' "$TMP/spec.c")
	holds "${#line}" '>' 0
}

check "the spec is valid, and its numbers and structs are the header's" numbers_agree
check "the spec lacks nothing that the header has" nothing_is_missing
check "attributes have the same types" types_agree
finish
