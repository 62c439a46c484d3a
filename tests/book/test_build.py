import re
from pathlib import Path

import pytest

from cue.book import MissingInputError
from cue.book.build import execute
from cue.book.stored import StaleResultError, stored

MANUAL = [
    page for page in sorted(Path(__file__).parents[2].glob("book/manual/*.md")) if "```python" in page.read_text()
]


@pytest.mark.manual
@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.stem)
def test_the_manuals_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), flags=re.DOTALL)), names)
    assert "cue" in names


def test_a_stored_result_is_reused_until_it_is_stale(tmp_path, monkeypatch):
    def absent(work, size):
        raise MissingInputError("no table")

    monkeypatch.setenv("CUE_RESULTS", str(tmp_path))
    assert stored("sum", lambda work, size: {"total": size + 1}, True, size=2) == {"total": 3}
    assert stored("sum", absent, False, size=2) == stored("sum", absent, True, size=2) == {"total": 3}
    with pytest.raises(StaleResultError, match="RERUN=1"):
        stored("sum", absent, False, size=3)
    with pytest.raises(MissingInputError):
        stored("sum", absent, True, size=3)


def test_a_misspelt_notebook_parameter_is_an_error(root, tmp_path):
    with pytest.raises(ValueError, match="no parameter 'sead'"):
        execute(root / "notebooks/cue_2_model.py", tmp_path / "out.ipynb", {"sead": 1})


def test_figures_keep_showing_in_a_notebook_after_the_first(root, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    header = (root / "notebooks/quick_start.py").read_text().partition("# %%")[0]
    cell = f"# %%\nimport cue\ncue.plots.lines(cue.load_result({str(root / 'tests/fixtures/fit_result_v1.npz')!r}));\n"
    (tmp_path / "two.py").write_text(header + 2 * cell)
    execute(tmp_path / "two.py", tmp_path / "two.ipynb", {})
    assert (tmp_path / "two.ipynb").read_text().count('"image/png"') == 2
