# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The per-user cache of kernels and the like, which any number of processes may use at once.

cache=${CGPERF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cgperf}
# The last release, whose documented use must keep working.
# shellcheck disable=SC2034
released_commit=a574dc1

digest()
{
	sha256sum | cut -c1-12
}

# cached NAME COMMAND...: runs the command in the folder of that name, unless it has once
# succeeded there, and prints the folder. The caller must have errexit in force.
cached()
{
	local dir=$cache/$1

	mkdir -p "$cache"
	[[ -e $dir/complete ]] || (
		flock 9
		[[ ! -e $dir/complete ]] || exit 0
		echo "Making $dir; this is done once."
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir" || exit
		"${@:2}"
		touch "$dir/complete"
	) 9>"$dir.lock" >&2
	echo "$dir"
}
