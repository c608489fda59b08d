"""The languages that have no tree-sitter grammar here. A language that gains one moves to its own module."""

from goldtrace.index.languages import HASH_COMMENTS, Comments, Language

_DASH_COMMENTS = Comments(r"--.*|/\*(?s:.*?)\*/")
_SEMICOLON_COMMENTS = Comments(";.*")
_BARE_WORD = r"""[^\s|&;<>(){}'"`\\]+"""

LANGUAGES = [
    Language("markdown", "md markdown mdx", is_code=False),
    Language("kotlin", "kt", family="java"),
    Language("scala", "scala", has_lone_quotes=True),
    Language("groovy", "groovy"),
    Language("swift", "swift"),
    Language("objective-c", "m mm"),
    Language("php", "php", has_markup=True, has_multiline_strings=True),
    Language("perl", "pl pm", comments=HASH_COMMENTS, has_multiline_strings=True, has_regex_literals=True),
    Language("lua", "lua", comments=_DASH_COMMENTS),
    Language("r", "r", comments=HASH_COMMENTS),
    Language("julia", "jl", comments=HASH_COMMENTS, has_lone_quotes=True),
    Language("dart", "dart"),
    Language("elixir", "ex exs", comments=HASH_COMMENTS),
    Language("erlang", "erl hrl"),
    Language("haskell", "hs", comments=_DASH_COMMENTS, is_indented=True, has_lone_quotes=True),
    Language("ocaml", "ml mli", has_lone_quotes=True),
    Language("fsharp", "fs fsi", is_indented=True, has_lone_quotes=True),
    Language("clojure", "clj cljs cljc", comments=_SEMICOLON_COMMENTS, has_lone_quotes=True, word=_BARE_WORD),
    Language("lisp", "lisp el scm rkt", comments=_SEMICOLON_COMMENTS, has_lone_quotes=True, word=_BARE_WORD),
    Language("zig", "zig"),
    Language("nim", "nim", comments=HASH_COMMENTS, is_indented=True),
    Language("fortran", "f f90 f95"),
    Language("visual-basic", "vb"),
    Language("solidity", "sol"),
    Language("verilog", "v sv", has_lone_quotes=True),
    Language("vue", "vue", family="javascript", has_markup=True),
    Language("svelte", "svelte", family="javascript", has_markup=True),
    Language(
        "shell",
        "sh bash zsh ps1",
        comments=HASH_COMMENTS,
        has_multiline_strings=True,
        word=_BARE_WORD,
        lookalikes="dockerfile containerfile bat cmd env",
    ),
    Language("sql", "sql", comments=_DASH_COMMENTS),
    Language("terraform", "tf", comments=Comments(HASH_COMMENTS.pattern)),
    Language("protobuf", "proto"),
    Language("stylesheet", "css scss sass less", word=r"[\w.#%$/-]+"),
]
