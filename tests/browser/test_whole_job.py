"""An adviser's whole job, from sign-in to the finished document, with real recognition."""

from importlib.resources import files

import docx
from playwright.sync_api import expect

from tests.browser.visitor import assert_accessible, button, link, sign_in

SAMPLES = files("config") / "demo" / "samples"


def test_from_a_scan_to_a_corrected_help_report_in_word(visit, site, slow_file):
    page = visit(site.url)
    sign_in(page, "owner")
    url, release = slow_file
    link(page, "Inspections").click()
    page.get_by_label("Inspection sheet").set_input_files(SAMPLES / "history.csv")
    button(page, "Import the sheet").click()
    expect(page.get_by_text("No row was rejected.")).to_be_visible()

    link(page, "Upload").click()
    page.get_by_label("Choose files").set_input_files(SAMPLES / "inspection-report.png")
    page.get_by_label("URLs").fill(url)
    button(page, "Start reading").click()

    # The scan is read, and can be looked at, while the download is held up.
    food = page.get_by_label("Food", exact=True)
    expect(food).to_have_value("花生酥")
    expect(page.locator("#standing")).to_contain_text("1/2")
    expect(food).not_to_be_editable()
    assert_accessible(page)
    release.set()
    expect(page.locator("#standing")).to_be_hidden()

    food.click()
    assert covers_ink(page)
    food.fill("香脆花生酥")
    food.press("Enter")
    expect(page.get_by_text("Corrected from 花生酥")).to_be_visible()
    expect(food).to_be_focused()

    link(page, "Help report").click()
    expect(page.get_by_label("Food", exact=True)).to_have_value("香脆花生酥")
    button(page, "Add an item").click()
    for typed in ("霉菌", "420CFU/g", "≤150CFU/g"):
        page.keyboard.insert_text(typed)
        page.keyboard.press("Tab")
    button(page, "Remove").first.click()
    button(page, "Write the report").click()

    expect(page.locator("article figure svg").first).to_be_visible()
    assert_accessible(page)
    page.locator("a.citation").first.click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()
    page.keyboard.press("Escape")
    page.locator("a.citation[title^='history.csv']").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("history.csv #")
    button(page, "Close").click()

    with page.expect_download() as download:
        link(page, "Word").click()
    paragraphs = [each.text for each in docx.Document(download.value.path()).paragraphs]
    assert "示例食品有限公司 · 香脆花生酥" in paragraphs
    assert {"过氧化值（以脂肪计）", "霉菌"} <= set(paragraphs)
    assert "酸价（以脂肪计）" not in paragraphs


def covers_ink(page):
    """Whether the highlighted box, as it is drawn, lies on print in the scan."""
    return page.evaluate("""async () => {
        const image = document.querySelector(".picture img");
        await image.decode();
        const [frame, box] = [image, highlight].map((each) => each.getBoundingClientRect());
        const pen = new OffscreenCanvas(frame.width, frame.height).getContext("2d");
        pen.drawImage(image, 0, 0, frame.width, frame.height);
        const { data } = pen.getImageData(box.x - frame.x, box.y - frame.y, box.width, box.height);
        return data.filter((level) => level < 160).length > data.length / 25;
    }""")
