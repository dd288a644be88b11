import shutil
from functools import cache

import pytest

SCREENS = {
    "desktop": {"viewport": {"width": 1200, "height": 900}},
    "phone": {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True},
}


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop while it runs.
def chromium():
    sync_api = pytest.importorskip("playwright.sync_api")
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
    if path is None:
        pytest.skip("no Chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def tab(chromium):
    """Give the one tab of a screen. A new one costs more than most tests."""
    return cache(lambda screen: chromium.new_page(offline=True, **SCREENS[screen]))


@pytest.fixture
def open_page(tab, tmp_path, request):
    """Open HTML from a file, offline. Any script error or request for more fails the test."""
    screen, file, faults = getattr(request, "param", "desktop"), tmp_path / "page.html", []
    page = tab(screen)
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: faults.append(dialog),
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "request": lambda request: request.url != file.as_uri() and faults.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def open_html(html):
        file.write_text(html, encoding="ascii")
        page.goto(file.as_uri())
        return page

    yield open_html
    page.goto("about:blank")
    page.set_viewport_size(SCREENS[screen]["viewport"])
    page.emulate_media(media="screen")
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert faults == []
