"""White space, UTF-16, LFS pointers and bytes that are not UTF-8."""

import codecs

import pytest

from goldtrace.io.unified_diff import parse_patch, placed
from goldtrace.tasks.mine.edits import is_reformat
from goldtrace.tasks.validate.spans import applies
from support.histories import shop
from support.stages import by_kind

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12\n"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "for x in y:\n    t += x\n    return t\n", "for x in y:\n    t += x\nreturn t\n"),
        ("a.py", "if x:\ny()\n", "if x:\n    y()\n"),
        ("a.py", "s = f'{a}{b}'\n", "s = f'{a} {b}'\n"),
        ("a.py", "s = rb'a,b'\n", "s = rb'a, b'\n"),
        ("a.py", 's = """\n  a\n"""\n', 's = """\na\n"""\n'),
        ("a.py", "# it's\nx = 1  # y = 2\n", "# it's\nx = 1  #\ny = 2\n"),
        ("a.yml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n"),
        ("a.yaml", "a: {{ x }} y\nb:\n  c: 1\n  d: 2\n", "a: {{ x }} y\nb:\n  c: 1\nd: 2\n"),
        ("Makefile", "all:\n    cc a.c\n", "all:\n\tcc a.c\n"),
        ("a.js", 'join("")', 'join(" ")'),
        ("a.js", "split(/,/)", "split(/, /)"),
        ("a.ts", "`${a}${b}`", "`${a} ${b}`"),
        ("a.js", "return\n  x;", "return x;"),
        ("a.go", "x := a b", "x := ab"),
        ("a.c", "x = - -y;", "x = --y;"),
        ("a.c", "#define F (x)\n", "#define F(x)\n"),
        ("a.rs", "fn f<'a>(x: &'a str) { g(\"a, b\") }", "fn f<'a>(x: &'a str) { g(\"a,b\") }"),
        ("a.sh", "rm -rf / tmp\n", "rm -rf /tmp\n"),
        ("a.sh", "cd a\nls\n", "cd a ls\n"),
        ("a.sh", "cat <<EOF\n  a\nEOF\n", "cat <<EOF\na\nEOF\n"),
        ("a.css", "a .b { x: 1 }", "a.b { x: 1 }"),
        ("a.json", '{"a": ", "}', '{"a": ","}'),
    ],
)
def test_white_space_with_meaning_is_a_change(path, old, new):
    assert "".join(old.split()) == "".join(new.split())
    assert not is_reformat(path, old, new)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "if x:\n  y( 1,2 )\n  z=-1\nw\n", "if x:\r\n\ty(\r\n\t\t1, 2\r\n\t)\r\n\r\n\tz = -1\r\nw"),
        ("a.py", "if x: y\nz\n", "if x:\n    y\nz\n"),
        ("a.py", 'def f():\n  """ It\'s \n  so."""\n  #no\n', 'def f():\n    """It\'s\n    so."""\n# no\n'),
        ("a.py", "x = 1 + \\\n  2\n", "x = 1 + \\\n        2\n"),
        ("a.py", "if x in['a','b']or y=='c':pass", "if x in ['a', 'b'] or y == 'c':\n    pass\n"),
        ("a.yml", "a:\n- x\nb:   [1,2]\n", "a:\n    - x\n\nb: [1, 2]\n"),
        ("Makefile", "CC=cc\nall:a\n\tcc  a.c \n", "CC = cc\n\nall: a\n\tcc a.c\n"),
        ("a.c", "// don't\nif(a){b('\"');c(\"x\");}", "//don't\nif (a)\n{\n  b('\"');\n  c(\"x\");\n}\n"),
        ("a.cpp", "A<B<int> > x;", "A<B<int>> x;"),
        ("a.rs", "fn f<'a>(x:&'a str){}", "fn f<'a>(x: &'a str) {}"),
        ("a.jsx", "<p>I'm here,  I'd say</p>", "<p>\n  I'm here, I'd say\n</p>"),
        ("a.sh", "f()\n{\n  a|b >c\n}\n", "f() {\n\ta | b > c\n}\n"),
        ("a.css", "a{x:1;y:2}", "a {\n  x: 1;\n  y: 2\n}"),
        ("README.md", "It's \"a  b\" and\nit's c.", "It's \"a b\"\nand it's c.\n"),
    ],
)
def test_layout_alone_is_a_reformat(path, old, new):
    assert is_reformat(path, old, new)


@pytest.mark.parametrize(
    ("mark", "codec"), [(codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")]
)
def test_a_utf16_source_makes_a_task_with_its_own_line_numbers(tmp_path, stages, mark, codec):
    def saved(text):
        return {"shop/tax.py": mark + text.replace("\n", "\r\n").encode(codec)}

    history = shop(tmp_path / "shop")
    # In UTF-16, one byte of the first character of this comment is that of a line feed.
    text = "# 上限\ndef rate():\n    return 1\n\n\ndef tax(x):\n    return x\n"
    history.commit("Add the tax rules", saved(text))
    change = history.commit("Apply the rate to taxes", saved(text := text.replace("n x", "n x * rate()")))
    tabbed = history.commit("Align the tax rules", saved(text.replace("    ", "\t")))
    recoded = history.commit("Save tax rules plainly", {"shop/tax.py": text.replace("    ", "\t")})
    mined = stages.mine(history, kinds=["commit2code"])
    assert by_kind(mined, change)["commit2code"]["gold"] == ["shop/tax.py"]
    assert by_kind(mined, tabbed) == by_kind(mined, recoded) == {"commit2code": "reformat"}
    (gold,) = stages.validate(history, mined).gold.to_pylist()
    assert (gold["start_line"], gold["end_line"], gold["definition"]) == (7, 7, "tax")


def test_an_lfs_pointer_is_neither_gold_nor_searched(tmp_path, stages):
    history = shop(tmp_path / "shop")
    history.commit("Keep the rate table", {"shop/rates.sql": POINTER.format("a" * 64)})
    alone = history.commit("Raise the rate table", {"shop/rates.sql": POINTER.format("b" * 64)})
    both = history.commit(
        "Lower the cart rates", {"shop/rates.sql": POINTER.format("c" * 64), "shop/cart.py": "x\n"}
    )
    mined = stages.mine(history)
    assert by_kind(mined, alone)["commit2code"] == "no_source_file"
    assert by_kind(mined, both)["commit2code"]["gold"] == ["shop/cart.py"]
    assert stages.index(history.folder, [both]).index.column("notes", "reason").to_pylist() == ["lfs_pointer"]


@pytest.mark.parametrize(
    "errors", ["latin-1", "cp1252", "surrogateescape", "replace", "ignore", "backslashreplace"]
)
def test_a_patch_with_a_stray_byte_applies_however_it_was_decoded(errors):
    base = [b"import os", b"# caf\xe9 \x80", "# thé".encode(), b"x = 1"]
    raw = b"--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n " + base[1] + b"\n " + base[2] + b"\n-x = 1\n+x = 2\n"
    (file,) = parse_patch(raw.decode(errors) if errors[-1].isdigit() else raw.decode(errors=errors))
    (hunk,) = placed(file.hunks, base)
    assert hunk.old_start == 2
    assert applies(hunk, base)
    for other in ([base[0], b"# tea\xe9 \x80", *base[2:]], [*base[:2], "# thè".encode(), base[3]]):
        assert not applies(*placed(file.hunks, other), other)
