"""A file's language, by its name."""

_CODE = {
    "python": "py pyi pyx pxd",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp cu cuh",
    "csharp": "cs",
    "ruby": "rb rake",
    # No grammar for these: they are source all the same, indexed in line windows.
    "kotlin": "kt",
    "scala": "scala",
    "groovy": "groovy",
    "swift": "swift",
    "objective-c": "m mm",
    "php": "php",
    "perl": "pl pm",
    "lua": "lua",
    "r": "r",
    "julia": "jl",
    "dart": "dart",
    "elixir": "ex exs",
    "erlang": "erl hrl",
    "haskell": "hs",
    "ocaml": "ml mli",
    "fsharp": "fs fsi",
    "clojure": "clj cljs cljc",
    "lisp": "lisp el scm rkt",
    "zig": "zig",
    "nim": "nim",
    "fortran": "f f90 f95",
    "visual-basic": "vb",
    "solidity": "sol",
    "verilog": "v sv",
    "vue": "vue",
    "svelte": "svelte",
    "shell": "sh bash zsh ps1",
    "sql": "sql",
    "terraform": "tf",
    "protobuf": "proto",
    "stylesheet": "css scss sass less",
}
_BY_EXTENSION = {extension: name for name, extensions in _CODE.items() for extension in extensions.split()}
_BY_EXTENSION |= dict.fromkeys(("md", "markdown", "mdx"), "markdown")

CODE_LANGUAGES = frozenset(_CODE)


def split_name(path: str) -> tuple[str, str, str]:
    """(folder, stem, extension), the last without its dot."""
    folder, _, name = path.rpartition("/")
    stem, _, extension = name.rpartition(".")
    return (folder, stem, extension) if stem else (folder, name, "")


def language_of(path: str) -> str:
    """One of CODE_LANGUAGES, `markdown`, or `text` for all else."""
    return _BY_EXTENSION.get(split_name(path)[2].lower(), "text")
