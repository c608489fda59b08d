"""Where chunks are cut, and what they are named."""

from goldtrace.index.syntax.outline import outline


def function(name, length, indent=""):
    return f"{indent}def {name}():\n" + f"{indent}    step()\n" * (length - 1)


def chunks(source, language="python"):
    return outline(source.encode(), language).chunks


def test_a_comment_goes_with_the_definition_below_and_blank_lines_with_the_one_above():
    source = function("a", 20) + "\n\n# About b.\n" + function("b", 20)
    assert chunks(source) == [(1, 22, "a"), (23, 43, "b")]


def test_a_short_class_stays_whole_and_a_long_one_splits_at_its_methods():
    def shop(length):
        return "class Shop:\n" + function("a", length, "    ") + function("b", length, "    ")

    assert chunks(shop(20)) == [(1, 41, "Shop")]
    assert chunks(shop(40)) == [(1, 41, "Shop.a"), (42, 81, "Shop.b")]


def test_a_long_function_splits_into_even_windows():
    assert chunks(function("a", 150)) == [(1, 50, "a"), (51, 100, "a"), (101, 150, "a")]


def test_a_long_comment_does_not_cut_a_definition_that_fits():
    assert chunks("# note\n" * 30 + function("a", 50)) == [(1, 30, "a"), (31, 80, "a")]


def test_tiny_neighbours_merge_under_the_name_of_the_longest():
    source = function("a", 3) + function("b", 5) + function("c", 3) + function("d", 20) + function("e", 2)
    assert chunks(source) == [(1, 11, "b"), (12, 33, "d")]


def test_markdown_is_cut_at_every_heading():
    source = "intro\n" * 12 + "# A\n" + "text\n" * 11 + "## B\n" + "text\n" * 11
    assert chunks(source, "markdown") == [(1, 12, ""), (13, 24, "A"), (25, 36, "A > B")]


def test_plain_text_is_cut_at_a_nearby_blank_line():
    assert chunks("x\n" * 45 + "\n" + "x\n" * 54, "toml") == [(1, 46, ""), (47, 100, "")]


def test_only_a_line_feed_ends_a_line():
    assert chunks("a\rb\x0cc\u2028d\ne", "text") == [(1, 2, "")]
