import sys
import zipfile

import pytest

#: Stands in for Cloudy: it answers with recorded output, or fails as the file ``mode`` beside it says.
STAND_IN = """#!{python}
import fcntl, os, pathlib, shutil, sys, time
home = pathlib.Path(__file__).parent
if len(sys.argv) == 1:
    sys.exit(print(f"Cloudy (c22.00)\\n =={{home}}=="))
mode = (home / "mode").read_text()
if mode == "hang":
    fcntl.flock(alive := open(home / f"{{os.getpid()}}.running", "w"), fcntl.LOCK_EX)
    print(os.getcwd(), end="", file=alive, flush=True)
time.sleep({{"hang": 30, "slow": 0.2}}.get(mode, 0))
for path in home.glob("model.*"):
    shutil.copy(path, ".")
pathlib.Path("model.out").write_text(" PROBLEM DISASTER - no luck" if mode == "fail" else "Cloudy exited OK")
"""


@pytest.fixture
def stand_in(root, tmp_path, monkeypatch):
    home = tmp_path / "cloudy"
    with zipfile.ZipFile(root / "tests/fixtures/cloudy_fast_row1.zip") as recorded:
        recorded.extractall(home)
    (home / "stout").mkdir()
    (home / "mode").write_text("ok")
    (home / "cloudy.exe").write_text(STAND_IN.format(python=sys.executable))
    (home / "cloudy.exe").chmod(0o755)
    monkeypatch.setenv("CLOUDY_EXE", str(home / "cloudy.exe"))
    return home
