import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr import addresses
from tasks import outbound
from tasks.events import Problem

URLS = ["http://a.test/x.png", "HTTPS://a.test/w_1,h_2/y?ids=1,2", "http://a.test/年 报.pdf"]
SEPARATORS = [",", ", ", " ,, ", "，", "\r\n", ",\n", " "]


@given(st.lists(st.tuples(st.sampled_from(SEPARATORS), st.sampled_from(URLS))), st.booleans())
def test_a_list_splits_between_its_urls_and_never_inside_one(pairs, trailing):
    text = "".join(separator + url for separator, url in pairs) + "," * trailing
    assert list(addresses.split(text)) == [url for _, url in pairs]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("http://u:pw@a.test/%E5%B9%B4.pdf?key=1#x", "年.pdf"),
        ("http://u:pw@a.test/", "a.test"),
        ("http://a.test/logo@2x.png", "logo@2x.png"),
        ("http://u:p/w@a.test", "a.test"),
    ],
)
def test_a_name_holds_no_credentials(url, name):
    assert addresses.file_name(url) == name


@pytest.mark.parametrize(
    "host", ["10.0.0.1", "169.254.0.1", "100.64.0.1", "0x7f.1", "[fe80::1]", "[::ffff:10.0.0.1]"]
)
def test_the_address_check_knows_private_ranges_in_any_spelling(host):
    with pytest.raises(Problem, match="private address"):
        outbound.check(f"http://{host}/")
