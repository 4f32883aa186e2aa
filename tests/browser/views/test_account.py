from django.test import Client

from tests.browser.views.markup import form_of, text


def test_a_token_is_shown_once_and_works_until_it_is_revoked(reader):
    created = reader.post("/account/tokens/", name="Scanner")
    secret = text(created.get_element_by_id("secret"))
    program = Client(headers={"Authorization": f"Bearer {secret}"})
    assert program.get("/api/v1/tasks").status_code == 200

    page = reader.open("/account/tokens/")
    assert secret not in text(page)
    reader.submit(page.xpath("//li[.//h2='Scanner']/form")[0])
    assert program.get("/api/v1/tasks").status_code == 401


def test_changing_the_password_keeps_this_browser_signed_in(reader, owner):
    form = form_of(reader.open("/account/password/"), "Change password")
    new = {"new_password1": "a longer phrase", "new_password2": "a longer phrase"}
    assert "incorrectly" in text(reader.submit(form, old_password="wrong", **new))
    assert "was changed" in text(reader.submit(form, old_password="correct horse", **new))
    owner.user.refresh_from_db()
    assert owner.user.check_password("a longer phrase")
