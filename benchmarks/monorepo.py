"""Write a seeded monorepo, with a history to mine, as a bare git repository.

    python benchmarks/monorepo.py DIR [--files 100000] [--commits 2000] [--seed 0]

It has packages of 100 files in Python, Java, TypeScript and Go, two in five of them tests. File sizes are
log-normal, and words follow Zipf's law. A file imports from its own package and from a few popular ones,
and calls what it imports. A commit rewrites a function in one to three files, and often its test.
"""

import argparse
import random
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

WORDS = 60_000
PACKAGE_SOURCES, PACKAGE_TESTS, PACKAGES_A_TEAM = 60, 40, 25
START = 1_600_000_000  # the first commit's time
VERBS = ("Fix", "Handle", "Support", "Validate", "Cache", "Retry", "Reject")


class Syntax(NamedTuple):
    source: str
    test: str
    head: str
    imports: str
    opening: str
    function: str
    statement: str
    closing: str


SYNTAXES = (
    Syntax(
        "{team}/{package}/{snake}.py",
        "{team}/{package}/tests/test_{snake}.py",
        '"""{prose}."""\n\n',
        "from {team}.{package}.{snake} import {name}\n",
        "\n\nclass {name}:\n",
        '    def {function}(self, {argument}):\n        """{prose}."""\n{body}        return {argument}\n\n',
        "        {} = {}.{}({}, {})\n",
        "",
    ),
    Syntax(
        "{team}/{package}/src/main/java/{team}/{package}/{name}.java",
        "{team}/{package}/src/test/java/{team}/{package}/{name}Test.java",
        "/* {prose}. */\npackage {team}.{package};\n\n",
        "import {team}.{package}.{name};\n",
        "\npublic class {name} {{\n",
        "  /** {prose}. */\n  Object {function}(Object {argument}) {{\n{body}"
        "    return {argument};\n  }}\n\n",
        "    var {} = {}.{}({}, {});\n",
        "}\n",
    ),
    Syntax(
        "{team}/{package}/src/{name}.ts",
        "{team}/{package}/src/{name}.test.ts",
        "// {prose}.\n\n",
        'import {{ {name} }} from "@{team}/{package}/{name}";\n',
        "\nexport class {name} {{\n",
        "  /** {prose}. */\n  {function}({argument}: unknown) {{\n{body}    return {argument};\n  }}\n\n",
        "    const {} = {}.{}({}, {});\n",
        "}\n",
    ),
    Syntax(
        "{team}/{package}/{snake}.go",
        "{team}/{package}/{snake}_test.go",
        "// {prose}.\npackage {package}\n\n",
        'import "example.org/mono/{team}/{package}"\n',
        "\ntype {name} struct{{}}\n\n",
        "// {prose}.\nfunc {function}({argument} any) any {{\n{body}\treturn {argument}\n}}\n\n",
        "\t{} := {}.{}({}, {})\n",
        "",
    ),
)


class Monorepo:
    """A generated repository. A file's text follows from its number and the edits that it has had."""

    def __init__(self, files: int, seed: int) -> None:
        self.files, self.seed = files, seed
        self.edits: Counter[tuple[int, int]] = Counter()
        self.size = PACKAGE_SOURCES + PACKAGE_TESTS
        rng = random.Random(seed)
        syllables = [c + v + end for c in "bdfgklmnprstvz" for v in "aeiou" for end in ("", "n", "r", "l")]
        drawn = ("".join(rng.choices(syllables, k=rng.choice((2, 2, 3)))) for _ in range(2 * WORDS))
        self.words = list(dict.fromkeys(drawn))[:WORDS]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.names = [self.draw(rng, 3) for _ in range(files)]
        self.functions = [
            [camel(self.draw(rng, 2)) for _ in range(min(1 + int(rng.lognormvariate(1.2, 0.9)), 300))]
            for _ in range(files)
        ]
        taken: set[str] = set()
        for file in range(files):
            while self.path(file) in taken:
                self.names[self.subject(file)] = self.draw(rng, 3)
            taken.add(self.path(file))

    def draw(self, rng: random.Random, count: int) -> list[str]:
        return rng.choices(self.words, cum_weights=self.weights, k=count)

    def subject(self, file: int) -> int:
        """The source file that a test tests, or the file itself."""
        return file - PACKAGE_SOURCES if file % self.size >= PACKAGE_SOURCES else file

    def labels(self, file: int) -> dict[str, str]:
        package, name = file // self.size, self.names[self.subject(file)]
        return {
            "team": self.words[100 + package // PACKAGES_A_TEAM],
            "package": self.words[-1 - package],
            "name": "".join(map(str.title, name)),
            "snake": "_".join(name),
        }

    def syntax(self, file: int) -> Syntax:
        return SYNTAXES[file // self.size % len(SYNTAXES)]

    def path(self, file: int) -> str:
        syntax = self.syntax(file)
        return (syntax.source if self.subject(file) == file else syntax.test).format(**self.labels(file))

    def imported(self, file: int, rng: random.Random) -> list[int]:
        package, step = file // self.size, len(SYNTAXES)
        # Earlier packages of the same language, the first of them far more often.
        popular = [package % step + step * (int((package // step + 1) ** rng.random()) - 1) for _ in range(3)]
        homes = [package] * rng.randint(1, 5) + popular
        found = [self.subject(file), *(home * self.size + rng.randrange(PACKAGE_SOURCES) for home in homes)]
        return [other for other in dict.fromkeys(found) if other != file and other < self.files] or [file]

    def text(self, file: int) -> str:
        rng, syntax, labels = random.Random(f"{self.seed}/{file}"), self.syntax(file), self.labels(file)
        imported = {other: self.labels(other) for other in self.imported(file, rng)}
        parts = [syntax.head.format(prose=" ".join(self.draw(rng, 30)), **labels)]
        parts += dict.fromkeys(syntax.imports.format(**its) for its in imported.values())
        parts.append(syntax.opening.format(name=labels["name"] + "Test" * (self.subject(file) != file)))
        own = [*self.names[file], *self.draw(rng, 6), *(camel(self.draw(rng, 2)) for _ in range(4))]
        calls = [(its["name"], name) for other, its in imported.items() for name in self.functions[other][:4]]
        for place, function in enumerate(self.functions[file]):
            rng.seed(f"{self.seed}/{file}/{place}/{self.edits[file, place]}")
            body = "".join(
                syntax.statement.format(rng.choice(own), *call, *rng.choices(own, k=2))
                for call in rng.choices(calls, k=rng.randint(1, 10))
            )
            prose = " ".join(self.draw(rng, 8))
            parts.append(syntax.function.format(function=function, argument=own[0], prose=prose, body=body))
        return "".join(parts) + syntax.closing

    def change(self, rng: random.Random) -> tuple[str, list[int]]:
        """Edit some files; returns the commit's message and those files."""
        first = self.subject(rng.randrange(self.files))
        used = self.imported(first, random.Random(f"{self.seed}/{first}"))
        files = [first, *used[: rng.choice((0, 0, 1, 2))]]
        if first % self.size < PACKAGE_TESTS and first + PACKAGE_SOURCES < self.files:
            files.append(first + PACKAGE_SOURCES)
        places = [rng.randrange(len(self.functions[file])) for file in files]
        self.edits.update(zip(files, places, strict=True))
        about = " ".join([*rng.sample(self.names[first], 2), *self.draw(rng, 3)])
        return f"{rng.choice(VERBS)} {about} in {self.functions[first][places[0]]}", files


def camel(words: list[str]) -> str:
    return words[0] + "".join(map(str.title, words[1:]))


def stream(repo: Monorepo, commits: int) -> Iterator[str]:
    """The input of git fast-import. It is ASCII, so its lengths in characters are those in bytes."""
    rng = random.Random(f"{repo.seed}/history")
    for number in range(commits):
        message, files = repo.change(rng) if number else ("Import everything", range(repo.files))
        yield f"commit refs/heads/main\ncommitter Dev <dev@example.org> {START + 3600 * number} +0000\n"
        yield f"data {len(message)}\n{message}\n"
        for file in files:
            text = repo.text(file)
            yield f"M 100644 inline {repo.path(file)}\ndata {len(text)}\n{text}\n"


def generate(folder: Path, files: int, commits: int, seed: int = 0) -> None:
    folder.mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", folder], check=True)
    command = ["git", "-C", str(folder), "-c", "core.compression=1", "fast-import", "--quiet", "--depth=0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, encoding="ascii") as git:
        assert git.stdin
        git.stdin.writelines(stream(Monorepo(files, seed), commits))
    if git.returncode:
        raise SystemExit("git fast-import failed")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--commits", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.folder.exists():
        parser.error(f"{arguments.folder} exists; name a new folder")
    generate(arguments.folder, arguments.files, arguments.commits, arguments.seed)


if __name__ == "__main__":
    main()
