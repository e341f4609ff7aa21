#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each kind of object, sampled at addresses that binutils give.

. selftests/tap.sh
. selftests/host/support/recording.sh
trap 'rm -rf "$TMP" "/tmp/perf-$JIT_PID.map"' EXIT

export PERF_BUILDID_DIR=$TMP/cache
BASE=0x7f0000000000 PROGRAM=$TMP/program DATA=$TMP/data
CXX_NAME=_ZN5space5ShapeIiE4areaEv
RUST_NAME=_ZN4core3fmt5write17h0123456789abcdefE
RUST_V0_NAME=_RNvNtCs1234_7mycrate3foo3bar
OTHER_ID=00112233445566778899aabbccddeeff00112233
pid=$JIT_PID

cat >"$TMP/source.c" <<-END
	#include <stdio.h>
	#define NAMED(f, name) void f(void) __asm__(name); void f(void) {}
	NAMED(a, "$CXX_NAME") NAMED(b, "$RUST_NAME") NAMED(c, "$RUST_V0_NAME")
	static void HIDDEN(void) { puts(""); }
	void exported(void) { HIDDEN(); }
	void __exported(void) __attribute__((alias("exported")));
	int main(void) { return 0; }
END

build()
{
	rm -rf "$PROGRAM"* "$PERF_BUILDID_DIR"
	cc -DHIDDEN=hidden -Wl,--build-id -o "$PROGRAM" "$TMP/source.c" "$@"
}

build_id()
{
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

cache_as()
{
	local id folder

	id=$(build_id "$1")
	folder=$PERF_BUILDID_DIR/.build-id/${id:0:2}/${id:2}
	mkdir -p "$folder"
	cp "$1" "$folder/$2"
}

# sample_in FUNCTION...: maps the program's code as a loader does, and samples each function
sample_in()
{
	local offset address size name count=$#

	read -r _ offset address _ size _ < <(readelf -lW "$PROGRAM" | grep 'LOAD.* R E ')
	{
		begin
		map $((BASE + address)) "$size" "$offset" "$PROGRAM" "$(build_id "$PROGRAM")"
		for name; do
			address=$(nm --synthetic "$PROGRAM" | awk "\$3 == \"$name\" { print \$1 }")
			sample $((count--)) $((BASE + 0x$address + 1))
		done
	} >"$DATA"
}

# resolves NAMES: the symbols of the rows, with "?" for an address
resolves()
{
	equal "$(cgperf report -i "$DATA" -j 2>"$TMP/said" |
		jq -rs 'map(.symbol | sub("^0x.*"; "?")) | join(" ")')" "$1"
}

linked_as()
{
	build "$@"
	sample_in hidden exported puts@plt
	resolves 'hidden exported puts@plt'
}

demangled()
{
	build
	sample_in "$CXX_NAME" "$RUST_NAME" "$RUST_V0_NAME"
	resolves 'space::Shape<int>::area core::fmt::write mycrate::foo::bar'
}

# Each part repeats the one before twice, so this name would expand to 2^34 of them.
# The second declares 62^10 lifetimes in a part that is not printed.
endless_name()
{
	local name=_Z1fI1AIiiE digit

	for digit in {1..9} {A..Y}; do
		name+="S0_IS${digit}_S${digit}_E"
	done
	{ begin; compiled "${name}Evv"; sample 1 0x1000; } >"$DATA"
	matches "$(cgperf report -i "$DATA" -j | jq -r .symbol)" '^f<A<int, int>, A<A<int'
	name=_RNvMINvC1a1bFGzzzzzzzzzz_EuEu3foo
	{ begin; compiled "$name"; sample 1 0x1000; } >"$DATA"
	resolves "$name"
}

debug_files()
{
	build -shared -fPIC
	sample_in hidden exported
	objcopy --only-keep-debug "$PROGRAM" "$PROGRAM.debug"
	strip "$PROGRAM"
	resolves '? exported'
	objcopy --add-gnu-debuglink="$PROGRAM.debug" "$PROGRAM"
	resolves 'hidden exported'
	cache_as "$PROGRAM.debug" debug
	cc -DHIDDEN=wrongs -Wl,--build-id=0x"$OTHER_ID" -shared -fPIC -o "$PROGRAM.debug" \
		"$TMP/source.c"
	resolves 'hidden exported'
	rm -r "$PERF_BUILDID_DIR"
	resolves '? exported'
}

# replaced OPTION...: by a program that has another name at the same address
replaced()
{
	build "$@"
	sample_in hidden
	resolves hidden
	mv "$PROGRAM" "$PROGRAM.old"
	resolves '?'
	cc -DHIDDEN=wrongs -Wl,--build-id=0x"$OTHER_ID" -o "$PROGRAM" "$TMP/source.c" "$@"
	touch -r "$PROGRAM.old" "$PROGRAM"
	resolves '?'
	matches "$(<"$TMP/said")" "no symbols for $PROGRAM: .*replaced"
}

found_by_id()
{
	replaced
	cache_as "$PROGRAM.old" elf
	resolves hidden
}

overwritten()
{
	replaced -Wl,--build-id=none
	cat "$PROGRAM" >"$PROGRAM.old"
	mv "$PROGRAM.old" "$PROGRAM"
	touch -d '1 hour ago' "$DATA"
	resolves '?'
}

# perf lists the id of what is at the path when it ends, here the replacement.
replaced_while_perf_recorded()
{
	local id i

	build -Wl,--build-id=none
	sample_in hidden
	mv "$PROGRAM" "$PROGRAM.old"
	cc -DHIDDEN=wrongs -Wl,--build-id -o "$PROGRAM" "$TMP/source.c"
	id=$(build_id "$PROGRAM")
	put 4 -1
	for ((i = 0; i < 40; i += 2)); do
		put 1 "0x${id:i:2}"
	done
	put 4 0
	put_name "$PROGRAM"
	emit 67 "$USER" >"$TMP/id"
	{ begin; cat "$TMP/id"; tail -c +97 "$DATA"; } >"$DATA.new"
	mv "$DATA.new" "$DATA"
	resolves '?'
}

not_a_file()
{
	mkfifo "$TMP/fifo"
	{ begin; map 0x1000 0x1000 0 "$TMP/fifo"; sample 1 0x1000; } >"$DATA"
	resolves '?'
}

many_missing()
{
	local i text=0xffffffff85000000

	{
		begin
		for i in {1..7}; do
			map $((i << 12)) 0x1000 0 "$TMP/gone$i"
			sample 1 $((i << 12))
		done
		mode=$KERNEL pid=-1
		map "$text" 0x1000 "$text" '[kernel.kallsyms]_text' "$OTHER_ID"
		sample 1 "$text"
	} >"$DATA"
	matches "$(cgperf report -i "$DATA" 2>&1)" 'the kernel.*gone1.*gone2.*gone3.*gone4.*3 more'
}

jit()
{
	{ begin; compiled old 'Lcom/a/B;::run (int)'; sample 3 0x1000; sample 2 0x20ff; } >"$DATA"
	sample 1 0x2100 >>"$DATA"
	printf 'rubbish\n0x1000 0x10 new\n' >>"/tmp/perf-$pid.map"
	resolves 'new Lcom/a/B;::run (int) ?'
}

jit_covers()
{
	{ begin; compiled one two three; } >"$DATA"
	printf '%s\r\n' 'f00 1180 wide' '3040 10 inner' >>"/tmp/perf-$pid.map"
	{ sample 4 0x1010; sample 1 0x2010; sample 3 0x2090; } >>"$DATA"
	{ sample 2 0x3040; sample 1 0x3010; } >>"$DATA"
	resolves 'wide two inner three'
}

jit_anywhere()
{
	{
		begin
		compiled memfd file shm child
		pid=$((JIT_PID + 1)) forked_by "$JIT_PID"
		execs runtime
		map 0x1000 0x1000 0x7000 '/memfd:doublemapper (deleted)'
		map 0x2000 0x1000 0 "$TMP/source.c"
		map 0x3000 0x1000 0 /dev/shm/code
		sample 4 0x1000
		sample 3 0x2000
		sample 2 0x3000
		pid=$((JIT_PID + 1)) sample 1 0x4000
	} >"$DATA"
	resolves 'memfd file shm child'
	equal "$(<"$TMP/said")" ''
	echo 4000 10 own >"/tmp/perf-$((JIT_PID + 1)).map"
	trap 'rm "/tmp/perf-$((JIT_PID + 1)).map"' EXIT
	resolves 'memfd file shm own'
	rm "/tmp/perf-$pid.map"
	matches "$(cgperf report -i "$DATA" 2>&1)" '4 samples in memfd:doublemapper: .*perf-PID.map'
}

# The first sample has the map looked for before the recording has listed its copy.
saved_map()
{
	local folder=$PERF_BUILDID_DIR/.build-id/00/${OTHER_ID:2} i

	rm -f "/tmp/perf-$pid.map"
	mkdir -p "$folder"
	echo 2000 10 saved >"$folder/map"
	{
		begin
		map 0x1000 0x9000 0 //anon
		sample 1 0x1000
		put 4 -1
		for ((i = 0; i < 40; i += 2)); do
			put 1 "0x${OTHER_ID:i:2}"
		done
		put 4 0
		put_name "[cgperf:perf-$pid.map]"
		emit 67 "$USER"
		sample 2 0x2000
	} >"$DATA"
	resolves 'saved ?'
	echo 2000 100 stale >"/tmp/perf-$pid.map"
	resolves 'saved ?'
}

# calls_each CC_OPTION...: the stubs are found by following the calls, not by any tool's guess
calls_each()
{
	local names=(getpid getppid sync getuid) offset address size count=4

	printf '#include <unistd.h>\nvoid *volatile p;\nint main(void) { p = getuid; %s }' \
		"${names[*]/%/();}" | cc -xc -Wl,--build-id -o "$PROGRAM" - "$@"
	read -r _ offset address _ size _ < <(readelf -lW "$PROGRAM" | grep 'LOAD.* R E ')
	{
		begin
		map $((BASE + address)) "$size" "$offset" "$PROGRAM" "$(build_id "$PROGRAM")"
		objdump --disassemble=main "$PROGRAM" | grep -oP '\b(call|bl)\s+\K\w+' |
			while read -r address; do
				sample $((count--)) $((BASE + 0x$address + 4))
			done
	} >"$DATA"
	resolves "${names[*]/%/@plt}"
}

stubs_of()
{
	calls_each -fuse-ld="$1"
	calls_each -fuse-ld="$1" -Wl,-z,now -no-pie
	[[ $1 == @(gold|mold) || $HOSTTYPE != x86_64 ]] ||
		calls_each -fuse-ld="$1" -fcf-protection -Wl,-z,"${2:-ibtplt}"
}

overloads()
{
	local names=(_Z7converti _Z7convertd _ZNK1S3getEv _ZN1S3getEv _Z4onlyi _Z4onlyi.cold) name

	for name in "${names[@]}"; do
		echo "void f${name/./}(void) __asm__(\"$name\"); void f${name/./}(void) {}"
	done >"$TMP/overloads.c"
	build "$TMP/overloads.c"
	sample_in "${names[@]}"
	resolves 'convert(int) convert(double) S::get() const S::get() only only'
	matches "$(cgperf report -i "$DATA" --folded)" 'convert\(double\) 5.*convert\(int\) 6'
}

stripped_is_warned_of()
{
	build
	sample_in hidden
	strip "$PROGRAM"
	resolves '?'
	matches "$(<"$TMP/said")" "no symbols for 1 samples in $PROGRAM: .*debug symbols"
}

mini_debug_info()
{
	build -shared -fPIC
	sample_in hidden exported
	objcopy --only-keep-debug "$PROGRAM" "$PROGRAM.mini"
	xz "$PROGRAM.mini"
	strip "$PROGRAM"
	objcopy --add-section .gnu_debugdata="$PROGRAM.mini.xz" "$PROGRAM"
	resolves 'hidden exported'
	# Now it has no section headers at all.
	head -c 8 /dev/zero | dd of="$PROGRAM" bs=1 seek=40 conv=notrunc status=none
	head -c 4 /dev/zero | dd of="$PROGRAM" bs=1 seek=60 conv=notrunc status=none
	resolves '? exported'
}

go_table()
{
	build -no-pie -DGO_VERSION="$1" selftests/host/support/pclntab.S
	sample_in go_churn go_main
	strip "$PROGRAM"
	resolves 'main.churn main.main'
}

overlapping_maps()
{
	{
		begin
		compiled one two three
		pid=$((JIT_PID + 1)) forked_by "$JIT_PID"
		map 0x2000 0x1000 0 '[other]'
		sample 4 0x1000
		sample 3 0x2000
		sample 2 0x3000
		pid=$((JIT_PID + 1)) sample 1 0x2000
	} >"$DATA"
	resolves 'one ? three two'
}

# The saved kallsyms is from a boot with another random layout, so it cannot place modules.
another_kernel()
{
	local id=$OTHER_ID text=0xffffffff85000000

	build
	cc -c -DHIDDEN=hidden -o "$PROGRAM.o" "$TMP/source.c"
	ld -r --build-id -o "$PROGRAM-fs.ko" "$PROGRAM.o"
	{
		begin
		mode=$KERNEL pid=-1
		map "$text" 0x10000 "$text" '[kernel.kallsyms]_text' "$id"
		map 0xffffffffc0000000 0x1000 0 "$PROGRAM-fs.ko" "$(build_id "$PROGRAM-fs.ko")"
		map 0xffffffffc0001000 0x1000 0 '[gone]'
		sample 3 $((text + 0x110))
		sample 2 $((0xffffffffc0000000 + 0x$(nm "$PROGRAM.o" | sed -n 's/ t hidden//p')))
		sample 1 0xffffffffc0001000
	} >"$DATA"
	resolves '? hidden ?'
	matches "$(<"$TMP/said")" 'no symbols for the kernel: another kernel'
	mkdir -p "$PERF_BUILDID_DIR/.build-id/00/${id:2}"
	printf '%b\n' 'ffffffff81000000 T _text' 'ffffffff81000100 t schedule' \
		'ffffffffc0001000 t wrong\t[gone]' \
		>"$PERF_BUILDID_DIR/.build-id/00/${id:2}/kallsyms"
	resolves 'schedule hidden ?'
	matches "$(cgperf report -i "$DATA" 2>&1)" '\[program_fs\] +\[k\] hidden'
}

check "a position-independent program" linked_as -pie -fPIE
check "a program at a fixed address" linked_as -no-pie
check "a shared library" linked_as -shared -fPIC
check "C++ and Rust names" demangled
check "a name that expands or loops without end is given up" endless_name
check "a stripped object, and only its own debug file" debug_files
check "a replaced program is found by its build id, or not at all" found_by_id
check "without a build id, a replaced or overwritten program is refused" overwritten
check "an id that perf took from a replacement is refused" replaced_while_perf_recorded
check "a map that names a FIFO does not block" not_a_file
check "missing symbols are warned of in order, the kernel's first" many_missing
check "a JIT's map, where the last line for an address wins" jit
check "a later line covers what it overlaps of earlier ones" jit_covers
check "a JIT's map names code wherever it lies" jit_anywhere
check "the copy of a map that record kept comes before any other" saved_map
check "the PLT of GNU ld" stubs_of bfd
check "the PLT of gold" stubs_of gold
# selftests/full/toolchains.sh names more.
for linker in ${LINKERS-}; do
	check "the PLT of $linker" stubs_of "$linker" force-ibt
done
check "C++ overloads get their parameters, and other functions do not" overloads
check "a stripped program gets a warning with the cure" stripped_is_warned_of
check "MiniDebugInfo, and a library without section headers" mini_debug_info
for version in 2 16 18 20 26; do
	check "a stripped program with the function table of Go 1.$version" go_table $version
done
check "a new map splits an old one, and leaves a forked child alone" overlapping_maps
check "another kernel, from its saved kallsyms and module files" another_kernel
finish
