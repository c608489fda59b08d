import json

import pytest

from goldtrace.cli.main import main
from support.corpora import OFFICE, written

GUIDE = """\
.. _guide:

=====
Guide
=====

Starting
========

Start the :class:`~kettle.Server` with `this command <https://example.com>`_::

    kettle --serve
      --quietly

.. toctree::
   hidden

.. class:: Server(port)

   :param int port: the port to listen on, 8123 by default.

   .. code-block:: python
      :linenos:

      Server(1)
"""


@pytest.fixture
def ask(tmp_path, capsys):
    def ask(*arguments, files=OFFICE):
        code = main(["ask", "--corpus", str(written(tmp_path, files)), *arguments])
        return (code, *capsys.readouterr())

    return ask


def test_an_answer_is_printed_with_its_citation(ask):
    code, out, err = ask("When does the Annex close?")
    assert (code, err) == (0, "")
    assert out.startswith("The Annex closes at 18:00 on weekdays.\n\n  annex.md:3  Annex\n")


def test_json_has_the_answer_its_citations_and_the_steps(ask):
    given = json.loads(ask("When does the Annex close?", "--json", "--agent", "static_topk")[1])
    [cited] = given["citations"]
    assert (cited["path"], cited["start_line"], cited["text"]) == ("annex.md", 3, given["answer"])
    assert [step["tool"] for step in given["steps"]] == ["search_ranked", "final_answer"]
    assert given["abstained"] is False


def test_it_abstains_on_an_unrelated_question(ask):
    code, out, _ = ask("How many days does a zebra's pregnancy last?")
    assert (code, out.startswith("The agent abstains: ")) == (0, True)


def test_restructured_text_keeps_its_code_headings_and_line_numbers(ask):
    files = {"guide.rst": GUIDE}
    assert ask("Which command starts the server?", files=files)[1].startswith(
        "Start the kettle.Server with this command:\n```\nkettle --serve\n  --quietly\n```\n\n"
        "  guide.rst:10  Guide > Starting\n"
    )
    assert ask("What is the default port?", files=files)[1].startswith(
        "port: the port to listen on, 8123 by default.\n```\nServer(1)\n```\n\n"
        "  guide.rst:20  Guide > Starting > Server\n"
    )


def test_a_few_broken_pages_are_named_and_the_rest_counted_but_no_broken_link(ask):
    broken = {"a.md": "[a](gone.md)"} | {f"b{n}.md": "---\ndate: soon\n---\nText" for n in range(7)}
    code, out, err = ask("When does the Annex close?", files=OFFICE | broken)
    assert (code, "18:00" in out) == (0, True)
    assert err.startswith("warning: b0.md:2: the date 'soon'")
    assert err.splitlines()[5:] == ["warning: and 2 more"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([" "], "is empty"),
        (["leave", "--budget", "0"], "1 or more"),
        (["leave", "--agent", "bm25"], "unknown agent"),
        (["leave", "--corpus", "nowhere"], "no corpus or folder"),
    ],
)
def test_bad_input_gets_one_line(ask, arguments, complaint):
    code, out, err = ask(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert complaint in err
