# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Builds for a kernel and runs in a guest of it: what demo, test and bench share.
# They run at the top of the source tree, and write under $O.

out=$(realpath -m "${O:-build}")
unset O
# Not empty: use the build with AddressSanitizer and UBSan.
sanitize=
peers=()
# Debug information makes the module ten times as large, and tests load it for each check.
lean_module=(KCFLAGS=-g0 CONFIG_DEBUG_INFO_BTF_MODULES=)

# declared_guests FILE: the options for scripts/vm in its comment lines "guest: OPTIONS"
declared_guests()
{
	sed -En 's/^(#| \*|\/\/) guest: //p' "$1"
}

# select_kernel [VM_OPTION...]: sets $kernel, $BUILD and $MODULE; no options mean no guest.
# The newest kernel runs with its own perf, so that tests have a second witness.
select_kernel()
{
	kernel=${1+6.12} cross=() PERF_FOLDER=
	while (($#)); do
		[[ $1 != -k ]] || kernel=$2
		shift
	done
	BUILD=$out${sanitize:+/sanitize} MODULE=
	[[ $kernel ]] || return 0
	kernel_dir=$(scripts/fetch "$kernel") || return
	MODULE=$out/${kernel_dir##*/}/cgperf.ko
	[[ $kernel != newest ]] || PERF_FOLDER=$(scripts/fetch newest-perf)/bin || return
	[[ $(<"$kernel_dir/arch") == arm64 ]] || return 0
	BUILD=$out/arm64
	cross=(ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- "SYSROOT=$(scripts/fetch sysroot)/root")
}

# make_in FOLDER ARGUMENT...: one at a time in each folder
make_in()
{
	mkdir -p "$1"
	flock "$1" make -s O="$(realpath --relative-base=. "$1")" WERROR=1 "${cross[@]}" "${@:2}"
}

# A workload must keep its known size, and AddressSanitizer adds page faults.
borrow_plain_workloads()
{
	make_in "$out" loads examples && mkdir -p "$BUILD/selftests" &&
		ln -sfT ../examples "$BUILD/examples" &&
		ln -sfT ../../selftests/load "$BUILD/selftests/load"
}

build_module()
{
	make_in "${MODULE%/*}" KDIR="$kernel_dir/build" "${lean_module[@]}" module
}

# build [TEST...]: the tool, the workloads, the module and these tests, for the selected kernel
build()
{
	local targets=(tool) options=() test

	for test; do
		[[ $test != *.c ]] || targets+=("$(realpath --relative-base=. "$BUILD")/${test%.c}")
	done
	if [[ $BUILD == "$out/sanitize" ]]; then
		options=(CC=clang 'SANITIZE=address,undefined,fuzzer-no-link' 'CFLAGS=-O1 -g')
		borrow_plain_workloads || return
	else
		targets+=(lib loads examples)
	fi
	make_in "$BUILD" "${options[@]}" "${targets[@]}" || return
	[[ -z $MODULE ]] || build_module
}

# Adds the last release and its module to $peers, unless the tree came without its history.
build_release()
{
	local cache released_commit release folder=${MODULE%/*}/release

	. scripts/cache.sh
	git cat-file -e "$released_commit^{commit}" 2>/dev/null || return 0
	release=$(scripts/fetch release) && mkdir -p "$folder" &&
		flock "$folder" make -s -C "$release" O="$folder" KDIR="$kernel_dir/build" \
			"${lean_module[@]}" module &&
		peers+=("RELEASE_TREE=$release" "RELEASE_MODULE=$folder/cgperf.ko")
}

# fetch_peers FILE...: sets $peers to where the programs are that these scripts ask for by name
fetch_peers()
{
	peers=()
	! grep -q BPF_PERF "$@" || peers+=("BPF_PERF=$(scripts/fetch perf)/perf") || return
	! grep -q OLDEST_PERF "$@" || peers+=("OLDEST_PERF=$(scripts/fetch oldest-perf)/bin/perf") ||
		return
	! grep -q NEWEST_PERF "$@" || peers+=("NEWEST_PERF=$(scripts/fetch newest-perf)/bin/perf") ||
		return
	! grep -q RELEASE_TREE "$@" || build_release || return
	! grep -q YNL "$@" || peers+=("YNL=$(scripts/fetch harness)/tools/net/ynl") || return
	! grep -q ATOP "$@" || peers+=("ATOP=$(scripts/fetch atop)/root/usr/bin/atop") || return
	! grep -q ENGINES "$@" || peers+=("ENGINES=$(scripts/fetch engines)/root") || return
	! grep -q PROMETHEUS "$@" || peers+=("PROMETHEUS=$(scripts/fetch prometheus)")
}

# run_on 'VM_OPTIONS' [NAME=VALUE...] COMMAND...: in such a guest or, given none, here
run_on()
{
	local options command=(env "BUILD=$BUILD" "MODULE=$MODULE" "PERF_FOLDER=$PERF_FOLDER")

	command+=("KERNEL_MODULES=${kernel_dir:+$kernel_dir/modules}" "${peers[@]}" "${@:2}")
	read -ra options <<<"$1"
	[[ -z $1 ]] || command=(scripts/vm "${options[@]}" "${command[@]}")
	"${command[@]}"
}
