# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Unpacks Debian's packages, of any suite, into root/ of the current folder. Nothing is installed,
# and the machine's own package lists stay as they are.

# The codename of this machine's Debian if it is one that the scripts know, or else nothing.
debian=$(grep -qsx ID=debian /etc/os-release &&
	 sed -En 's/^VERSION_CODENAME=(bookworm|trixie)$/\1/p' /etc/os-release) || :
apt=(-qq -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3)

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

need_debian()
{
	[[ $debian ]] || die "this comes from Debian's packages, and needs Debian 12 or 13"
}

# use_own_lists [APT_OPTION...]: from here on, apt sees a machine with nothing installed
use_own_lists()
{
	need_debian
	mkdir -p apt/lists/partial apt/archives/partial
	touch apt/status
	apt+=("$@" -o "Dir::State=$PWD/apt" -o "Dir::State::status=$PWD/apt/status"
	      -o "Dir::Cache=$PWD/apt")
	apt-get "${apt[@]}" update || echo "${0##*/}: going on with the package lists that came"
}

use_arm64()
{
	use_own_lists -o APT::Architecture=arm64 -o APT::Architectures=arm64
}

debian_mirror()
{
	local mirrors

	need_debian
	# shellcheck disable=SC2016
	mirrors=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' "Codename: $debian")
	[[ $mirrors ]] || die "apt's lists name no mirror of Debian: run 'apt-get update'"
	echo "${mirrors%%$'\n'*}"
}

# use_suite SUITE: such as trixie or trixie-backports, from the mirror that this machine uses
use_suite()
{
	local key=/usr/share/keyrings/debian-archive-keyring.gpg mirror suite

	mirror=$(debian_mirror)
	mkdir -p apt/empty
	for suite in "${1%-backports}" "$1"; do
		echo "deb [arch=amd64 signed-by=$key] $mirror $suite main"
	done | uniq >apt/sources.list
	use_own_lists -o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o "APT::Default-Release=$1" \
		-o "Dir::Etc::SourceParts=$PWD/apt/empty" -o "Dir::Etc::PreferencesParts=$PWD/apt/empty"
}

# dependencies PACKAGE PATTERN: those that match, of which there must be one
dependencies()
{
	apt-cache "${apt[@]}" depends "$1" |
		awk -v want="$2" '$1 ~ /Depends:/ && $2 ~ want { print $2; n++ } END { exit !n }' ||
		die "apt does not know $1: run 'apt-get update'"
}

unpack_debs()
{
	local deb

	mkdir -p root/usr/{bin,sbin,lib}
	ln -sf usr/{bin,sbin,lib} root/
	for deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x -C root --keep-directory-symlink
		rm "$deb"
	done
}

# unpack PACKAGE...
unpack()
{
	need_debian
	apt-get "${apt[@]}" download "$@"
	unpack_debs ./*.deb
}

# unpack_with_dependencies PACKAGE...: needs lists of its own
unpack_with_dependencies()
{
	local link

	apt-get "${apt[@]}" install -y --download-only --no-install-recommends "$@"
	unpack_debs apt/archives/*.deb
	# An absolute link would lead out to this machine's libraries.
	find root/usr/lib -lname '/lib/*' | while read -r link; do
		ln -sfr "root$(readlink "$link")" "$link"
	done
}

# use_own_libraries PATH...: replaces the programs there by scripts that start them with the loader
# and the libraries of root/, which may be newer than this machine's. Their children are unaffected.
use_own_libraries()
{
	local libraries=$PWD/root/usr/lib/x86_64-linux-gnu program loader argv0=

	loader=$libraries/ld-linux-x86-64.so.2
	# Debian 11's loader lacks this option.
	! grep -q -e --argv0 "$loader" || argv0=1
	find -H "$@" -type f -perm -u+x ! -name '*.so*' ! -name '*.elf' -print0 >programs
	while read -r -d '' program; do
		[[ $(od -An -tx1 -N4 "$program") == ' 7f 45 4c 46' ]] || continue
		program=$(readlink -f "$program")
		mv "$program" "$program.elf"
		cat >"$program" <<-END
		#!/bin/sh
		exec '$loader' --library-path '$libraries' ${argv0:+--argv0 ${program@Q}} \\
			'$program.elf' "\$@"
		END
		chmod +x "$program"
	done <programs
	rm programs
}
