"""What the benchmarks share: the data folder, the machine's description, and tables."""

import argparse
import json
import platform
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from nextword.machine import usable_cores


def arguments(doc, **options):
    """Parse a data folder and `options` (name: default), and say what machine this is."""
    parser = argparse.ArgumentParser(description=doc)
    parser.add_argument("data", type=Path, help="the folder that docs/benchmarks.md describes")
    for name, default in options.items():
        kind = {"action": "store_true"} if default is False else {"type": type(default)}
        if isinstance(default, list):
            kind = {"type": type(default[0]), "nargs": "*"}
        parser.add_argument(f"--{name}", default=default, **kind)
    parsed = parser.parse_args()
    kernels = [pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas"]
    print(
        f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, BLAS kernel {kernels[0] if kernels else 'unknown'}\n"
    )
    return parsed


def header(*names):
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def timed(function, *positional, **named):
    began = time.perf_counter()
    result = function(*positional, **named)
    return result, time.perf_counter() - began


def command(*words):
    return [sys.executable, "-m", "nextword", *map(str, words)]


def run_json(*words):
    return json.loads(
        subprocess.run(command(*words, "--json"), capture_output=True, check=True).stdout
    )
