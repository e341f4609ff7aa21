# SPDX-License-Identifier: GPL-2.0
"""trace_viewer.py UI TRACE FOLDER: opens a trace in Perfetto's viewer, version 47, in Chromium.

UI is the folder of the viewer's index.html. It prints what Perfetto's own parser made of the trace,
as JSON, and leaves FOLDER/viewer.png. The browser keeps its profile in FOLDER, and is driven through
two pipes.
"""
import base64
import functools
import http.server
import json
import subprocess
import sys
import threading

LOAD = """(async text => {
    const pause = ms => new Promise(resolve => setTimeout(resolve, ms));
    const until = async test => { while (!test()) await pause(100); };
    const rows = async sql => {
        const result = await [...globals.engines.values()][0].query(sql), all = [];

        for (const row = result.iter({}); row.valid(); row.next())
            all.push(Object.fromEntries(result.columns().map(name => {
                const value = row.get(name);
                return [name, typeof value == 'bigint' ? Number(value) : value];
            })));
        return all;
    };

    await until(() => document.querySelector('.home-page'));
    postMessage({perfetto: {buffer: new TextEncoder().encode(text).buffer, title: 'stalls'}}, '*');
    await until(() => globals.state.engine?.ready && document.querySelector('.track-group-panel'));
    for (const trackGroupId in globals.state.trackGroups)
        globals.dispatch(Actions.toggleTrackGroupCollapsed({trackGroupId, groupKey: trackGroupId}));
    await pause(3000);
    return {
        errors: await rows(`select name from stats where severity != 'info' and value`),
        slices: await rows(`select s.id, s.parent_id as parent, s.category, s.name,
                s.dur / 1e6 as msec, thread.name as track,
                extract_arg(s.arg_set_id, 'args.tid') as tid,
                extract_arg(s.arg_set_id, 'args.msec') as stated
            from slice s left join thread_track t on t.id = s.track_id left join thread using (utid)`)
    };
})"""


class Browser:
    def __init__(self, folder):
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", "chromium", "--headless",
             "--no-sandbox", "--disable-background-networking", "--no-first-run",
             "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
             f"--user-data-dir={folder}",
             "--window-size=1400,600", "--remote-debugging-pipe"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.session = {}

    def receive(self, wanted):
        while True:
            message = b"".join(iter(lambda: self.process.stdout.read(1) or sys.exit(1), b"\0"))
            if wanted(json.loads(message)):
                return json.loads(message)

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        answer = self.receive(lambda message: "id" in message)
        if "error" in answer or "exceptionDetails" in answer["result"]:
            sys.exit(f"{method}: {answer}")
        return answer["result"]


def main(ui, trace, folder):
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=ui)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), files)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    browser = Browser(folder)
    try:
        page = browser.call("Target.createTarget", url="about:blank")
        browser.session = browser.call("Target.attachToTarget", flatten=True, **page)
        browser.call("Page.enable")
        browser.call("Page.navigate", url=f"http://127.0.0.1:{server.server_port}/")
        browser.receive(lambda message: message.get("method") == "Page.loadEventFired")
        with open(trace) as file:
            loaded = browser.call("Runtime.evaluate", awaitPromise=True, returnByValue=True,
                                  expression=f"{LOAD}({json.dumps(file.read())})")
        print(json.dumps(loaded["result"]["value"]))
        with open(f"{folder}/viewer.png", "wb") as picture:
            picture.write(base64.b64decode(browser.call("Page.captureScreenshot")["data"]))
    finally:
        browser.process.terminate()
        browser.process.wait()


main(*sys.argv[1:])
