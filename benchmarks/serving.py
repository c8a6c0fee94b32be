"""Latency and errors of `glasswood serve`, with a tagger trained on debtags. It takes about two minutes."""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from harness import TABLES, heading, print_setting, row

import glasswood as gw

TEXT = TABLES.parent / "text"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
TEACHER = {"Authorization": "Bearer benchmark"}


def client(port, route, bodies, headers, seconds, pause=0.0):
    """The milliseconds of each request on one kept connection, and the number that failed."""
    connection, times, failures = http.client.HTTPConnection("127.0.0.1", port), [], 0
    end = time.perf_counter() + seconds
    for body in cycle(bodies):
        if (start := time.perf_counter()) > end:
            break
        connection.request("POST", f"/v1/projects/debtags/{route}", body, headers)
        response = connection.getresponse()
        response.read()
        times.append(1000 * (time.perf_counter() - start))
        failures += response.status >= 300
        time.sleep(pause)
    return times, failures


def report(name, results, seconds):
    times = np.concatenate([times for times, _ in results])
    figures = (f"{np.percentile(times, percent):.1f} ms" for percent in (50, 99))
    row(name, f"{len(times) / seconds:,.0f}", *figures, sum(failures for _, failures in results))


def measure(port, test):
    forms = [urlencode({"text": text}).encode() for text in test.texts]
    lessons = [
        json.dumps([{"text": text, "subjects": [{"uri": tag} for tag in tags]}])
        for text, tags in zip(test.texts, test.tags, strict=True)
    ]
    heading("Serving", "Load", "Requests a second", "Median", "99th percentile", "Errors")
    report("One client, suggest", [client(port, "suggest", forms, FORM, 10)], 10)
    report("One client, reasons", [client(port, "reasons", forms, FORM, 5)], 5)
    with ThreadPoolExecutor(8) as pool:
        eight = pool.map(lambda at: client(port, "suggest", forms[at::8], FORM, 60), range(8))
        report("Eight clients for a minute", list(eight), 60)
        teaching = pool.submit(client, port, "learn", lessons, TEACHER, 10, 0.1)
        report("One client while another teaches", [client(port, "suggest", forms, FORM, 10)], 10)
        report("That other, one document at a time", [teaching.result()], 10)


if __name__ == "__main__":
    print_setting("fastapi", "uvicorn")
    train, test = (gw.read_corpus(TEXT / f"debtags-{part}.jsonl.gz") for part in ("train", "test"))
    with tempfile.TemporaryDirectory() as folder:
        gw.Tagger().fit(train.texts, train.tags).model_.save(path := Path(folder) / "debtags.json")
        command = [sys.executable, "-m", "glasswood", "serve", path, "--port", "0", "--token", "benchmark"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                address = next(line for line in server.stderr if line.startswith("Serving")).split()[2]
                measure(int(address.rpartition(":")[2].strip("/")), test)
            finally:
                server.terminate()
