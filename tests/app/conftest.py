import pytest

from tests.app import driving


@pytest.fixture(scope="module")
def browser():
    if driving.CHROMIUM is None:
        pytest.skip("The app's tests need chromium on the PATH.")
    with driving.browser() as found:
        yield found


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with driving.served(folder) as found:
        yield found
    assert "Traceback" not in (folder / "errors.log").read_text()


@pytest.fixture
def page(browser, address):
    """No script may fail on it, and it may ask nothing of another host."""
    with browser.new_context(viewport={"width": 900, "height": 700}) as context:
        faults, own = [], address.split("?")[0]
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page = context.new_page()
        page.goto(address)
        yield page
    assert not faults
