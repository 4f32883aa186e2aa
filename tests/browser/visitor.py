"""A person at a real browser."""

from subprocess import PIPE

from axe_playwright_python.sync_playwright import Axe

PASSWORD = "correct horse battery"
DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 390, "height": 800}


def create_user(server, username):
    with server.spawn("user", username, "--ask", stdin=PIPE) as command:
        _, errors = command.communicate(PASSWORD)
    assert command.returncode == 0, errors


def sign_in(page, username):
    page.goto("/login/")
    page.locator("[name=username]").fill(username)
    page.locator("[name=password]").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = {
        violation["id"]: [node["html"] for node in violation["nodes"]]
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    }
    assert not serious, f"{page.url}: {serious}"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def read(server, files):
    """The id of a batch that `owner` has submitted, once it has ended."""
    uploads = [("files", each) for each in files.items()]
    return server.api.wait(server.api.post("/ocr/batches", files=uploads))["id"]
