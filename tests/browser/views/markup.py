def text(element):
    return " ".join(element.text_content().split())


def texts(element, path):
    return [text(each) for each in element.xpath(path)]


def form_of(page, label):
    """The form around the field or button with this label."""
    [form] = page.xpath(
        "//form[.//*[self::label or self::button][normalize-space()=$it]]", it=label
    )
    return form
