# SPDX-License-Identifier: GPL-2.0
#
# Judges one incident. $facts is what play.sh printed; $with, $without and $history are the outputs
# of cgperf why. Prints its grades, with the reasons for those that are wrong.

($facts | split("\n") | map(capture("^(?<key>[^ ]+) (?<value>.+)$")) | from_entries) as $f |

def words: split(" ");
def cgroup:
	if . == "null" then null
	elif test("^/|:[0-9]+$") then .
	else "/\($f.incident)-\(.)" end;
def is_among($names): . as $it | any($names | words[] | cgroup; . == $it);
def first_answer: try (split("\n")[0] | fromjson) catch null;
def absolute_path: if startswith("/") then . else "/" + . end;
def need(condition; complaint): if condition then empty else complaint end;

# Without the module a name may be missing, but never wrong.
def names($names; $source): is_among($names) or ($source == "without" and . == null);

def check_verdict($source):
	need(.cgroup | absolute_path == $f.victim; "\(.cgroup) came first") //
	need(.verdict == $f.verdict and (.culprit | names($f.culprit; $source));
	     "\(.verdict), \(.culprit)");

def check_root($source):
	($f.root // empty | words) as [$cgroup, $verdict, $culprit] | (.chain // [])[-1] |
	select($source != "without" or (. != null and .verdict != "unexplained")) |
	need((.cgroup | is_among($cgroup)) and .verdict == $verdict and
	     (.culprit | names($culprit; $source));
	     "the chain ends in \(.cgroup), \(.verdict), \(.culprit)");

def check_second($source):
	($f.second // empty | words) as [$verdict, $culprit] |
	need(any(.causes[1:][]; .cause == $verdict and (.culprit | names($culprit; $source)));
	     "no second cause \($verdict)");

def check_behind($source):
	select(.verdict == "memory" or .verdict == "io") |
	(.causes[0] | .behind[0].cgroup // .heaviest_user) |
	need(names($f.behind; $source); "behind \(.)");

# The history's first and last interval are only partly inside the incident, which thins its share.
# Pressure misses a wait for a journal's thread, so without the module a share is a lower bound.
def check_share($source):
	($f.share // empty | words | map(tonumber)) as [$least, $most] |
	(($f.ended | tonumber) - ($f.began | tonumber)) as $length |
	(if $source == "history" then $length / ($length + 2)
	 elif $source == "without" and .verdict == "io" then 0 else 1 end) as $thinned |
	.causes[0].percent | need(. >= $least * $thinned and . <= $most; "a share of \(.)%");

def check_advice:
	(.advice // "" |
	 need(test($f.advice // ""; "i") and
	      ($f.not_advice == null or (test($f.not_advice; "i") | not));
	      "advice: \(.)")),
	(.causes[].cpu_max // empty | select(test("^[0-9]+ [0-9]+$")) |
	 need(words | map(tonumber) | .[0] / .[1] <= ($f.cpus | tonumber);
	      "a quota of \(.), more than the machine has"));

def check_process:
	select($f.process) | .causes[0].process.comm | need(. == $f.process; "the process \(.)");

def check_recurrence:
	select($f.recurs) | need(.episodes | length > 0; "no episodes");

def complaints($source):
	check_verdict($source) //
	(check_root($source), check_second($source), check_behind($source), check_share($source),
	 (select($source != "without") | check_advice, check_process, check_recurrence));

# Without the module no dependency is seen. A true second cause is then half of the answer.
def grade($source):
	first_answer |
	if . == null then
		{ grade: "wrong", why: "no answer" }
	elif $source == "without" and $f.verdict == "dependency" and
	     .verdict == ($f.second // "" | words[0]) then
		{ grade: "unexplained" }
	elif .verdict != "unexplained" then
		[complaints($source)] |
		if . == [] then { grade: "right" } else { grade: "wrong", why: join("; ") } end
	elif $f.lead and any(.leads[]?; .cgroup | is_among($f.lead)) then
		{ grade: "right" }
	else
		{ grade: "unexplained" }
	end;

# The fault begins while it is staged. A cure may leave some of the loss, so it ends between the
# cure and the kill. Of a fault that comes and goes, any part may be the worst.
def grade_times:
	($f | [.calm, .began, .ended, .killed] | map(tonumber)) as [$calm, $began, $ended, $killed] |
	def signed: . * 10 | round / 10 | if . < 0 then "\(.)" else "+\(fabs)" end;
	first_answer.episodes[0] |
	if $f.verdict == "none" then
		{ grade: "-" }
	elif . == null then
		{ grade: "wrong", text: "no episode" }
	else
		(.since >= $calm - 1 and .until <= $killed + 1 and
		 ($f.recurs != null or (.since <= $began + 1 and .until >= $ended - 1))) as $fits |
		{ grade: (if $fits then "right" else "wrong" end),
		  text: "\(.since - $began | signed) \(.until - $ended | signed)" }
	end;

($f | [.healthy, .faulty, .cured] | map(fromjson)) as [$healthy, $faulty, $cured] |
(if $healthy then 100 - 100 * $faulty / ([$healthy, 1] | max) | round else null end) as $loss |

def grade_cure:
	if $cured == null then
		{ grade: "-" }
	elif $cured == "refused" then
		{ grade: "wrong", text: "refused" }
	else
		(100 * ($cured - $faulty) / ([$healthy - $faulty, 1] | max) | round) as $part |
		{ grade: (if $part >= 50 then "right" else "wrong" end), text: "\($part)%" }
	end;

{
	name: $f.incident,
	staged: ($loss == null or $loss >= ($f.loss | tonumber)),
	loss: $loss,
	blames_nobody: ($f.culprit == "null" and $f.behind == "null"),
	with: ($with | grade("module")),
	without: ($without | grade("without")),
	history: ($history | grade("history")),
	times: ($history | grade_times),
	cure: grade_cure,
	expect: "victim \($f.victim)\nverdict \($f.verdict)\nculprit \($f.culprit | words |
		 map(cgroup // "null") | join(" "))"
}
