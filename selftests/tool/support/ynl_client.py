# SPDX-License-Identifier: GPL-2.0
"""ynl_client.py SPEC CGROUP COMMAND...: observes a cgroup while a command runs.

It knows the protocol only from the spec, through the kernel's ynl, and prints the replies as JSON.
"""
import json
import os
import subprocess
import sys

from lib import YnlFamily

# An empty schema skips the validation, which is slow in a guest and tested on the host.
cgperf = YnlFamily(sys.argv[1], "")
cgroup = {"cgroup-id": os.stat(sys.argv[2]).st_ino}

replies = {"info": cgperf.do("info", {})}
cgperf.do("observe", {"owner-kind": "cgroup", "flags": ["waits"]})
replies["watch"] = cgperf.do("watch", cgroup)
cgperf.do("label", {"word": "enabled", **cgroup})
subprocess.run(sys.argv[3:], check=True)
replies["sum"] = cgperf.do("read", cgroup)
replies["dump"] = cgperf.dump("read", {})
print(json.dumps(replies, default=list))
