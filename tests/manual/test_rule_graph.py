from support.running import ROOT, python


def test_the_concepts_page_shows_the_current_rule_graph():
    done = python(ROOT / "scripts" / "rule_graph.py", "--check")
    assert done.returncode == 0, done.stderr
