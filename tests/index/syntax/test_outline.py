"""What holds for any input, and the fallbacks."""

import random

import pytest

from goldtrace.index.languages import languages
from goldtrace.index.syntax.outline import Outline, outline

LANGUAGES = [*(name for name, language in languages().items() if language.grammar), "markdown", "text"]
TOKENS = [
    *"aBé(){}[],;:<>=\"'`.*#/!@\\\0\r",
    *("::", "=>", "//", "/*", "*/", "---"),
    *("fn", "class", "def", "end", "func", "struct", "impl", "use", "mod", "import", "using", "const"),
    *("typedef", "require", "#define", "m! {", "int f() {", "def f():", "function f() {", "fn f() {"),
    *["\n"] * 12,
]


def check(source, language):
    result = outline(source, language)
    count = len(source.removesuffix(b"\n").split(b"\n")) if source else 0
    covered = [line for chunk in result.chunks for line in range(chunk.start_line, chunk.end_line + 1)]
    assert covered == list(range(1, count + 1))
    assert all(0 <= chunk.end_line - chunk.start_line < 60 for chunk in result.chunks)
    assert all(d.name and 1 <= d.start_line <= d.end_line <= count for d in result.definitions)
    assert result.definitions == sorted(result.definitions, key=lambda d: (d.start_line, -d.end_line))
    return result


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_empty_file_has_nothing(language):
    assert outline(b"", language) == Outline([], [], [], [], "")
    assert outline(b"\n", language).chunks == [(1, 1, "")]


@pytest.mark.parametrize("language", LANGUAGES)
def test_random_tokens_give_a_valid_and_repeatable_outline(language):
    rng = random.Random(0)
    for _ in range(20):
        source = " ".join(rng.choices(TOKENS, k=rng.randrange(600))).encode()
        assert check(source, language) == outline(source, language)


@pytest.mark.parametrize("language", LANGUAGES)
def test_deep_nesting(language):
    check(b"x = " + b"f(\n" * 3000 + b")\n" * 3000, language)


def test_kotlin_that_ends_in_an_annotation():
    assert check(b"fun f() {}\nval x = 1\n@Foo", "kotlin").definitions[0].name == "f"


def test_a_byte_order_mark_hides_nothing():
    assert outline("\ufeffdef f(): pass\n".encode(), "python").definitions == [("f", "f", "function", 1, 1)]
    assert outline("\ufeff# T\n".encode(), "markdown").definitions == [("T", "T", "heading", 1, 1)]
    assert outline("\ufeffm! { fn f() {} }".encode(), "rust").definitions == [("f", "f", "function", 1, 1)]


def test_definitions_survive_syntax_errors():
    result = check(b"fn kept() {}\n" + b") ] ) ] ) ]\n" * 20, "rust")
    assert result.fallback == "syntax_errors"
    assert [d.name for d in result.definitions] == ["kept"]


UNPARSED = {
    "minified": ("javascript", b"function f(){};" * 1000, "long_lines"),
    "huge": ("c", (b"int a;" * 50 + b"\n") * 30_000, "too_large"),
    "indents": ("python", b"".join(b" " * n + b"if 'x':\n" for n in range(600)), "deep_nesting"),
    "heredocs": ("ruby", b"f(" + b"<<A," * 203 + b"<<BBBB)\nx\n", "deep_nesting"),
    "pipeline": ("shell", b"a | b |\n" * 2000, "deep_nesting"),
    "heredoc_name": ("ruby", b"x = <<" + b"A" * 1019 + b"\nx\n", "deep_nesting"),
}


@pytest.mark.parametrize("case", UNPARSED)
def test_unparsed_files_are_still_chunked(case):
    language, source, reason = UNPARSED[case]
    result = check(source, language)
    assert (result.definitions, result.fallback) == ([], reason)
