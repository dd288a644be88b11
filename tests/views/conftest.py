import shutil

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


@pytest.fixture
def open_page(chromium, tmp_path, request):
    """Open HTML from a file, offline. Any script error or request for more fails the test."""
    context = chromium.new_context(offline=True, **SCREENS[getattr(request, "param", "desktop")])
    page = context.new_page()
    file = tmp_path / "page.html"
    faults = []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url != file.as_uri() and faults.append(request.url))

    def open_html(html):
        file.write_text(html, encoding="ascii")
        page.goto(file.as_uri())
        return page

    yield open_html
    context.close()
    assert faults == []
