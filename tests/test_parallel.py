import os
import subprocess
import sys

from cue.parallel import open_executor


def test_workers_see_the_environment_of_the_moment(monkeypatch):
    for value in ("first", "second"):
        monkeypatch.setenv("CLOUDY_EXE", value)
        with open_executor(2) as (executor, _):
            assert executor.submit(os.getenv, "CLOUDY_EXE").result() == value


def test_a_script_without_a_main_guard_is_told_the_remedy(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from cue.parallel import open_executor\nwith open_executor(2) as (pool, _): pool.submit(int).result()"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert "__main__" in done.stderr.splitlines()[-1]
