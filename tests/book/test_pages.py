import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

pytestmark = pytest.mark.browser
ROOT = Path(__file__).parents[2]
PAGES = re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text())


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_offline_wide_and_narrow(browser, name):
    with browser.new_page(viewport={"width": 1400, "height": 900}, offline=True) as page:
        failed = []
        page.on("requestfailed", lambda request: failed.append(request.url))
        page.goto((ROOT / "_build/html" / f"{name}.html").as_uri())
        page.wait_for_function("[...document.querySelectorAll('.math')].every(x => x.querySelector('mjx-container'))")
        assert not failed
        assert not page.locator("mjx-merror, .stderr, .traceback, .problematic").count()
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        for width in (1400, 390):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.evaluate("document.querySelectorAll('p code, td code').forEach(code => code.replaceWith(''))")
        prose = " ".join(page.locator("article p, article td").all_inner_texts())
        assert not re.search(r"\{glue|\bnan\b", prose)
        links = map(urlparse, page.evaluate("[...document.querySelectorAll('article a')].map(a => a.href)"))
        assert not [link for link in links if link.scheme == "file" and not Path(unquote(link.path)).exists()]
