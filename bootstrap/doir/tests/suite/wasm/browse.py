"""Serves the current folder on loopback, and prints its page as headless Chromium leaves it."""

import http.server
import os
import subprocess
import sys
import tempfile
import threading

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --virtual-time-budget=10000 --dump-dom""".split()
FLAGS += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
if os.geteuid() == 0:
    FLAGS.append("--no-sandbox")

server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
    page = f"http://127.0.0.1:{server.server_port}/index.html"
    command = ["chromium", *FLAGS, f"--user-data-dir={profile}", page]
    sys.exit(subprocess.run(command, timeout=55, check=False).returncode)
