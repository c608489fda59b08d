import random
import re

import pytest

from goldtrace.index.tokens import count_tokens
from goldtrace.index.words import terms
from goldtrace.io.text import decode, is_binary, split_lines
from goldtrace.tasks.queries import clean_title, without_change


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("parseHTTPHeader(x)", "parsehttpheader parse http header"),
        ("__max_retry_count__", "max_retry_count max retry count"),
        ("utf8Decode userIDs", "utf8decode utf decode userids user ids"),
        ("получитьИмя größe_Ändern", "получитьимя получить имя grösse_ändern grösse ändern"),
        ("cafe\u0301—bar", "café bar"),
        ("नमस्ते_दुनिया", "नमस्ते_दुनिया नमस्ते दुनिया"),
        ("连接池Timeout", "连接 接池 timeout"),
        ("x" * 200, ""),
    ],
)
def test_identifiers_are_indexed_whole_and_split(text, expected):
    assert terms(text) == expected.split()


def test_token_counts_follow_their_definition():
    assert count_tokens("a_1 = 12ab + é") == 6
    chance = random.Random(0)
    for alphabet in ("aZ_09 \n\t\x1c.(\x00\x7f", "a0 é\u00a0."):
        for _ in range(2000):
            text = "".join(chance.choices(alphabet, k=chance.randrange(12)))
            assert count_tokens(text) == len(re.findall(r"[A-Za-z_][A-Za-z0-9_]*|[0-9]+|\S", text)), text


def test_decoding():
    assert [decode("é".encode(codec)) for codec in ("utf-8", "utf-8-sig", "utf-16")] == ["é"] * 3
    assert decode("größe = '总价'\n".encode() + b"# caf\xe9\n") == "größe = '总价'\n# caf\ufffd\n"
    assert is_binary(b"a\0b")
    assert not is_binary("ab".encode("utf-16"))
    assert split_lines("a\r\nb\x0cc\rd\n") == ["a\r", "b\x0cc\rd"]


@pytest.mark.parametrize(
    "title",
    [
        "Close idle sockets (#12)",
        "Close idle sockets (#12) (#13)",
        "Close idle sockets, fixes #12",
        "#12: Close idle sockets [skip ci]",
        "Close idle sockets (!12)",
        "Close idle sockets (closes owner/name#12, #13)",
        "Close idle sockets 3fa9c1d",
        "Close idle sockets https://example.invalid/a/b/pull/12",
    ],
)
def test_titles_lose_their_references(title):
    assert clean_title(title) == "Close idle sockets"


def test_titles_keep_what_only_looks_like_a_reference():
    title = "Return 404 from Tag#name when &#160; is defaced in sha256"
    assert clean_title(title) == title


def test_only_the_changes_own_hash_and_numbers_leave_a_diff():
    text = "see /pull/12, #12, #123, line 12, 3fa9c1d and 77aa11b"
    assert without_change(text, "3fa9c1d00", ["12"]) == "see /pull/, , #123, line 12,  and 77aa11b"
