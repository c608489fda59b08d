"""Hypothesis strategies for what users' files hold, and for the ways in which they get damaged."""

from hypothesis import strategies as st

_TELLING = [
    *(b"", b"\n", b"\r\n", b"\r", b"\0", b"\xff", b"\xef\xbb\xbf", b"\x1a", b"\x1b[2J", b" ", b"\t", b"\\"),
    *(
        b'"',
        b"'",
        b",",
        b";",
        b"{",
        b"}",
        b"[",
        b"]",
        b"-",
        b"+",
        b"@@",
        b"\\ud83d",
        b"null",
        b"1e999",
        b"9" * 30,
    ),
]
_ODD_VALUES = [None, True, 0, -1, 2**31, 2**70, 10**400, 1.5, 1e308, float("nan"), float("inf")]
_ODD_VALUES += [
    "",
    " ",
    "x",
    "\ud83d",
    "a\0b",
    "[",
    "['\\ud83d']",
    [],
    [None],
    [[]],
    ["x"],
    [{}],
    {},
    {"x": []},
]

names = st.text("abé中 ,;|\"'%=$#-.<{", min_size=1, max_size=6).filter(lambda name: name.strip(" .") == name)
paths = st.lists(names, min_size=1, max_size=3).map("/".join)
prose = st.text("ab é中\n\t,;|\"'\\=<{[", max_size=20).map(lambda text: f"x{text}x")


@st.composite
def mangled(draw, data):
    """`data` with up to three stretches replaced, and perhaps cut short."""
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(st.sampled_from(_TELLING)) + data[start + draw(st.integers(0, 8)) :]
    return data[: draw(st.none() | st.integers(0, len(data)))]


@st.composite
def retyped(draw, value):
    """A JSON value with up to three of its parts replaced by something of another type or size."""
    for _ in range(draw(st.integers(1, 3))):
        value = replaced(value, draw(st.sampled_from([*places(value)])), draw(st.sampled_from(_ODD_VALUES)))
    return value


def places(value, above=()):
    yield above
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value[key], (*above, key))


def replaced(value, place, new):
    if not place:
        return new
    copy = value.copy()
    copy[place[0]] = replaced(value[place[0]], place[1:], new)
    return copy
