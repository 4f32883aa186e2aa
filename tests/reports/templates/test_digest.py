import re

import pytest

from tests.browser.papers import inspection_report
from tests.provider import PROSE, Reply
from tests.reports.templates.samples import sections, shown, typeset

LEASE = "The tenant rents the bakery for five years. #pagebreak() The monthly rent is 4200 yuan."
MEMO = b"The oven was repaired on Friday. It works well again."


@pytest.fixture
def digest(owner, write):
    def digest(files):
        batch = owner.upload("/ocr/batches", files).json()
        return write(template="digest", batch_id=batch["id"])

    return digest


def points(section):
    bullets = (block for block in section["blocks"] if block["kind"] == "bullets")
    return [
        (item["text"], [(source["file"], *source["pages"]) for source in item["sources"]])
        for block in bullets
        for item in block["items"]
    ]


def test_the_built_in_writer_quotes_each_file_and_cites_the_page(digest, owner):
    report = digest({"lease.pdf": typeset(LEASE), "memo.txt": MEMO})

    found = sections(report)
    assert ("The monthly rent is 4200 yuan.", [("lease.pdf", 2)]) in points(found["documents"])
    assert ("memo.txt: The oven was repaired on Friday.", [("memo.txt", 1)]) in points(
        found["overview"]
    )
    pdf = owner.download(f"/reports/{report['task']['id']}/export", format="pdf")
    assert re.search(r"lease\.pdf\[\d\]page1\[\d\]page2", shown(pdf, "pdf"))


def test_fields_have_their_titles_in_the_language_of_the_report(digest):
    scan = "检验报告\n报告编号：A123\n食品名称：花生酥\n被抽样单位：示例超市\n检验结论：合格"

    text = sections(digest({"scan.txt": scan.encode()}))["fields"]["text"]

    assert "scan.txt · 检验报告" in text
    assert "被抽样单位 | 示例超市" in text


def test_a_tables_verdicts_are_in_the_language_of_the_report(digest):
    text = sections(digest({"scan.txt": inspection_report()}))["fields"]["text"]

    assert "0.55 | 不合格" in text


def test_quotations_are_said_to_be_such_once_a_section(digest):
    found = sections(digest({"memo.txt": MEMO, "lease.txt": LEASE.encode()}))

    assert found["documents"]["text"].count("quoted from the sources") == 1


def test_a_partial_batch_says_what_it_lacks(digest):
    report = digest({"memo.txt": MEMO, "broken.pdf": b"%PDF-1.7 broken", "blank.pdf": typeset("")})

    assert "broken.pdf" in report["notices"][0]["text"]
    states = {file["name"]: file["state"] for file in sections(report)["files"]["data"]["files"]}
    assert states == {"memo.txt": "read", "blank.pdf": "blank", "broken.pdf": "unread"}


def test_a_model_can_cite_only_pages_that_it_was_given(digest, provider):
    rent, vague = {"text": "Rent is due.", "documents": ["B"]}, {"text": "Hm.", "documents": ["Z"]}
    provider.script(Reply(text={"points": [rent, vague]}))

    found = sections(digest({"lease.pdf": typeset(LEASE)}))

    assert points(found["documents"]) == [
        ("Rent is due.", [("lease.pdf", 2)]),
        ("Hm.", [("lease.pdf", 1), ("lease.pdf", 2)]),
    ]


def test_a_long_file_is_read_to_its_end_and_keeps_its_citations(digest, provider):
    def quote_the_clause(call):
        clause = re.search(r'name="(\w+): [^>]*>[^<]*(The penalty is waived\.)', call.material)
        point = {"text": clause[2], "documents": [clause[1]]} if clause else None
        return Reply(text={"points": [point or {"text": PROSE, "documents": ["A"]}]})

    provider.respond = quote_the_clause
    filler = "The parties agree on the usual terms of delivery and of payment. " * 40
    pages = [f"Clause {n}x. {filler}" for n in range(12)] + ["The penalty is waived."]

    found = sections(digest({"contract.pdf": typeset("#pagebreak()".join(pages))}))

    read = "".join(call.material for call in provider.calls)
    assert all(f"Clause {n}x." in read for n in range(12))
    assert len(provider.calls) > 4
    assert points(found["overview"]) == [("The penalty is waived.", [("contract.pdf", 13)])]


def test_a_model_that_never_shortens_ends_the_task(digest, provider):
    endless = {"text": "The same again. " * 400, "documents": ["A"]}
    provider.respond = lambda call: Reply(text={"points": [endless]})

    task = digest({"long.txt": b"The parties agree on the usual terms. " * 600})["task"]

    assert task["error"]["code"] == "notes_too_long"
