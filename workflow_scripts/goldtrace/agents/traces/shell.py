"""A parser of shell command lines into the pipelines that they run. Nothing is executed."""

import posixpath
import re
import shlex
from dataclasses import dataclass, field
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_SHELLS = ("bash", "sh", "zsh", "dash")
_WRAPPERS = ("sudo", "time", "env", "command", "nice", "nohup", "timeout", "exec")
_WRAPPER_WORD = re.compile(r"-.*|\w+=.*|[\d.]+[smh]?")
_MAX_DEPTH = 100


@dataclass
class Pipeline:
    stages: list[list[str]]
    """The words of each command. A file that is redirected into one is its last word."""
    cwd: str
    writes: list[str] = field(default_factory=list)
    """Where its output goes instead of to the agent."""
    is_captured: bool = False
    """Whether it is inside `$(...)`."""


@dataclass
class Script:
    cwd: str
    """Where it leaves the shell."""
    pipelines: list[Pipeline] = field(default_factory=list)


def parse(command: str, cwd: str) -> Script:
    script = Script(cwd)
    _walk(_parser().parse(command.encode(errors="replace")).root_node, script, 0)
    return script


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def _walk(node: Node, script: Script, depth: int) -> None:
    before, cwd = len(script.pipelines), script.cwd
    if depth > _MAX_DEPTH or node.type in ("heredoc_body", "function_definition"):
        return
    for child in node.named_children:
        _walk(child, script, depth + 1)
    added = [pipeline for pipeline in script.pipelines[before:] if not pipeline.is_captured]
    if node.type == "command":
        _command(node, script)
    elif node.type == "file_redirect" and script.pipelines and node.parent and node.parent.type != "command":
        _redirect(node, script.pipelines[-1])
    elif node.type == "pipeline" and added:
        # The grammar hangs `a && b > c | d` under one pipeline, of which only the last two are joined.
        joined = added[-len(node.named_children) :]
        joined[0].stages = [stage for pipeline in joined for stage in pipeline.stages]
        joined[0].writes = joined[-1].writes
        script.pipelines = [one for one in script.pipelines if not any(one is other for other in joined[1:])]
    elif node.type in ("command_substitution", "process_substitution", "subshell"):
        script.cwd = cwd
        for pipeline in added:
            pipeline.is_captured = node.type != "subshell"


def _command(node: Node, script: Script) -> None:
    named = (*node.children_by_field_name("name"), *node.children_by_field_name("argument"))
    words = [_word(child) for child in named]
    while words and words[0] in _WRAPPERS:
        words.pop(0)
        while words and _WRAPPER_WORD.fullmatch(words[0]):
            words.pop(0)
    if not words:
        return
    words[0] = posixpath.basename(words[0])
    if words[0] in ("cd", "pushd"):
        script.cwd = posixpath.normpath(posixpath.join(script.cwd, words[-1] if words[1:] else "/~"))
    elif words[0] in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[-2]):
        script.pipelines += parse(words[-1], script.cwd).pipelines
    else:
        script.pipelines.append(pipeline := Pipeline([words], script.cwd))
        for redirect in node.children_by_field_name("redirect"):
            _redirect(redirect, pipeline)


def _redirect(node: Node, pipeline: Pipeline) -> None:
    if (target := node.child_by_field_name("destination")) is None:
        return
    source = _source(node).lstrip()
    if re.match(r"(1|&)?>>?(?!&)", source):
        pipeline.writes.append(_word(target))
    elif re.match(r"0?<(?!&)", source):
        pipeline.stages[0].append(_word(target))


def _word(node: Node) -> str:
    try:
        return " ".join(shlex.split(_source(node)))
    except ValueError:
        return _source(node)


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
