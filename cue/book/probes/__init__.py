"""Scripts that measure a program in a Python of its own. Each reads ``in.npz`` and prints JSON."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np


def probe(python: str, work: Path, script: str, *arguments: str, **arrays: Any) -> dict[str, Any]:
    """Run one of the scripts on these arrays."""
    np.savez(work / "in.npz", **arrays)
    command = [python, "-I", str(Path(__file__).with_name(f"{script}.py")), *arguments]
    done = subprocess.run(command, cwd=work, env=os.environ | {"MPLBACKEND": "agg"}, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{script} failed in {python}: {done.stderr[-1000:]}")
    return json.loads(done.stdout.splitlines()[-1])
