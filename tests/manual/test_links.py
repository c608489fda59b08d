"""What the manual points to is there."""

import inspect
import pkgutil
import re
from urllib.parse import unquote, urlsplit

import pytest

from support.manual.commands import missing_files
from support.manual.pages import Page, page_at, pages
from support.running import PACKAGE, ROOT


def broken_links(page):
    broken = []
    for link in page.links:
        parts = urlsplit(link)
        target = (page.path.parent / unquote(parts.path)).resolve()
        if parts.scheme:
            continue
        if not target.exists():
            broken.append(link)
        elif parts.fragment and (not parts.path or target.suffix == ".md"):
            broken += [link] * (parts.fragment not in (page_at(target) if parts.path else page).anchors)
    return broken


@pytest.mark.parametrize("page", pages(), ids=str)
def test_links_anchors_and_named_files_exist(page):
    saved = {block.saved_as for block in page.blocks}
    assert broken_links(page) + [path for path in missing_files(page.prose) if path not in saved] == []


def test_a_broken_link_or_anchor_is_found():
    text = "# A `b` c\n[1](#a-b-c) [2](#d) [3](tasks.md#kinds) [4](tasks.md#kind) ![5](none.svg)"
    assert broken_links(Page(ROOT / "docs" / "made-up.md", text)) == ["#d", "tasks.md#kind", "none.svg"]


def test_every_page_can_be_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for path in reached:
        targets = ((path.parent / urlsplit(link).path).resolve() for link in page_at(path).links)
        reached += {to for to in targets if to.suffix == ".md" and to.is_file()} - set(reached)
    assert [str(page) for page in pages() if page.path not in reached] == []


def test_the_map_names_every_subpackage():
    rows = page_at(ROOT / "docs" / "contributing.md").rows("Subpackage")
    parts = {module.name for module in pkgutil.iter_modules([str(ROOT / PACKAGE)])} - {"__main__"}
    assert {name for row in rows for name in row[0].split(", ")} == parts


def test_the_python_names_exist_with_their_documented_members():
    stable = page_at(ROOT / "docs" / "contributing.md").rows("Python name")
    names = [name for row in stable for name in re.findall(r"`(.+?)`", row[0])]
    types = {name.rpartition(".")[2]: pkgutil.resolve_name(name) for name in names}
    rows = page_at(ROOT / "docs" / "own-arm.md").rows("Type")
    assert rows
    for name, members in rows:
        found = types[name.strip("`")]
        source = inspect.getsource(found)  # for fields, and what __init__ sets
        for member in re.findall(r"`(\w+)", members):
            assert hasattr(found, member) or re.search(rf"(self\.|^    ){member}\b", source, re.MULTILINE)
