"""A source that is outlined after another gets the outline that it has alone."""

import ast
import random
from pathlib import Path
from textwrap import dedent

import pytest

from goldtrace.index.languages import languages
from goldtrace.index.syntax import captures
from goldtrace.index.syntax.outline import Outliner, outline, reason_to_skip

LANGUAGES = [name for name, language in languages().items() if language.grammar]
ROUNDS = 80


def snippets(language):
    """The sources in the grammars' tests that are sound in this language, the richest first."""
    files = sorted(Path(__file__).with_name("languages").glob("test_*.py"))
    values = (getattr(node, "value", "") for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    texts = (dedent(text).strip("\n") + "\n" for text in values if isinstance(text, str) and "\n" in text)
    grammar = languages()[language].grammar
    texts = (text for text in texts if not reason_to_skip(text.encode(), [], language))
    long = (text for text in texts if text.count("\n") > 5)
    parses = {text: captures.parse(grammar.prepare(text.encode()), grammar) for text in long}
    sound = {text: len(list(one.rows())) for text, one in parses.items() if not one.tree.root_node.has_error}
    return sorted(filter(sound.get, sound), key=sound.get, reverse=True)[:2]


def edited(lines, rng):
    lines, at, size = list(lines), rng.randrange(len(lines)), rng.choice((1, 1, 2, 4))
    other = rng.randrange(len(lines))
    words = lines[at].split(" ")
    place = rng.randrange(len(words))
    renamed = " ".join([*words[:place], words[place].replace("e", "ée", 1), *words[place + 1 :]])
    lines[at : at + rng.choice((0, 1, 1, size))] = rng.choice(
        ([], [""], [renamed], [f"    {lines[at]}"], [lines[at].lstrip()], lines[other : other + size])
    )
    return lines or [""]


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_series_of_edits_gives_the_outlines_of_fresh_parses(language, monkeypatch):
    sources = snippets(language)
    rng, reused, update = random.Random(0), [], captures._updated
    monkeypatch.setattr(captures, "_updated", lambda *given: reused.append(update(*given)) or reused[-1])
    monkeypatch.setattr(captures, "_MOST_CHANGED", 1)
    for _ in range(ROUNDS):
        outliner, lines = Outliner(), rng.choice(sources).splitlines()
        for _ in range(5):
            source = "".join(f"{line}\n" for line in lines).encode()
            assert outliner.outline(source, language) == outline(source, language), source.decode()
            lines = edited(lines, rng)
    assert sum(map(bool, reused)) >= 10


def test_an_edit_to_one_function_of_many_queries_little(monkeypatch):
    old = "".join(f"def f{n}():\n    return call{n}()\n\n" for n in range(200))
    outliner, asked, query = Outliner(), [], captures._query
    outliner.outline(old.encode(), "python")
    monkeypatch.setattr(captures, "_query", lambda *given: asked.append(given[2]) or query(*given))
    found = outliner.outline(old.replace("call70()", "first()\n    second()").encode(), "python")
    assert {"first", "second"} <= set(found.references) and "call70" not in found.references
    assert found.definitions[-1] == ("f199", "f199", "function", 599, 600)
    assert sum(end - start for start, end in asked) < 10
