"""Fictional inputs, and ways to read what was made of them."""

import json
from importlib.resources import files
from io import BytesIO

import docx
import pypdfium2
import typst
from lxml import html
from markdown_it import MarkdownIt

SAMPLE = json.loads((files("config") / "demo/samples/report-input.json").read_bytes())
KEYS = ["analysis", "risk_history", "related_cases", "inspection_summary", "production_process"]
FORMATS = ["md", "html", "docx", "pdf"]

# Its first record is on row 2.
HISTORY = """抽样编号,抽样日期,标称生产企业名称,食品名称,分类,判定,不合格项目,单位,检验值,标准值
S1,2022-03-01,示例食品有限公司,花生酥,糕点,不合格,过氧化值,,0.41g/100g,≤0.25g/100g
S2,2022-05-01,样例糕点厂,花生酥,糕点,合格,,,,
S3,2023-04-01,样例糕点厂,花生酥,糕点,不合格,过氧化值,mg/100g,620,≤0.25g/100g
S4,2023-06-01,示例食品有限公司,花生酥,糕点,合格,,,,
S5,2024-02-01,样例糕点厂,花生酥,糕点,不合格,酸价,,8mg/g,≤5mg/g
S6,2024-08-01,样例糕点厂,花生酥,糕点,合格,,,,
S7,2024-09-01,样例糕点厂,花生酥,糕点,合格,,,,
S8,2024-10-01,样例糕点厂,花生酥,糕点,合格,,,,
"""


def with_item(name, result, limit, **more):
    return SAMPLE | {"items": [{"name": name, "result": result, "limit": limit, **more}]}


def sections(report):
    assert report["task"]["status"] == "completed", report["task"]["error"]
    return {section["key"]: section for section in report["sections"]}


def typeset(markup, kind="pdf"):
    """A document from Typst markup: a PDF with a text layer, or a picture of its one page."""
    fonts = typst.Fonts(False, False, [str(files("noto_cjk_sans_otc"))])
    source = f'#set text(font: "Noto Sans CJK SC", size: 12pt)\n{markup}'
    return typst.compile(source.encode(), format=kind, font_paths=fonts)


def as_html(content, kind):
    markup = content.decode()
    return html.fromstring(MarkdownIt().enable("table").render(markup) if kind == "md" else markup)


def shown(content, kind):
    """What a reader of the file sees, without spacing."""
    if kind == "pdf":
        with pypdfium2.PdfDocument(content) as pdf:
            text = "".join(page.get_textpage().get_text_bounded() for page in pdf)
    elif kind == "docx":
        text = "".join(docx.Document(BytesIO(content)).element.xpath("//w:t/text()"))
    else:
        text = as_html(content, kind).text_content()
    return squeezed(text)


def squeezed(text):
    return "".join(text.replace("\u2060", "").split())
