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
    assert not serious, page.url
