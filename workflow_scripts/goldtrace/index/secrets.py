"""Secret files: environment files, private keys and credential files, told by name and by content.

The patterns are kept as strings, so that a search compiles only those that it needs.
"""

import csv
import re

from goldtrace.index.languages import find_language, split_name

_BACKUP = r"^#|(?:[~#]|\.(?:bak|backup|old|orig|save)\d*| copy(?: \d+)?| \(\d+\))+$"
_TEMPLATE = r"(?:^|[._-])(?:examples?|samples?|templates?|tmpl|tpl|dist|schema|j2|in)(?:\.|$)"
_SECRET_PATH = (
    r"/(?:\.env(?:[._-][^/]*)?|[^/]+\.env(?:\.(?:local|dev\w*|prod\w*|staging))?|\.envrc|\.flaskenv|\.dev\.vars"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?|[^/]+\.(?:key|ppk|p8|p12|pfx|jks|keystore|keytab|kdbx)"
    r"|[._]netrc|\.?pgpass(?:\.conf)?|\.?htpasswd|\.git-credentials|\.pypirc|\.s3cfg|\.dockercfg|\.secrets?"
    r"|\.vault[_-](?:token|pass)[^/]*|\.docker/config\.json|\.kube/config|[^/]+\.tfstate)$"
)
_SUGGESTIVE_STEM = (
    r"(?:^|[._-])(?:secrets?|credentials?|creds|passwords?|passwd|token|^tokens$|(?:api|access)[_-]?keys?|kubeconfig"
    r"|local[_-]settings|settings[_-]local|wp-config)(?:$|[._-])"
)
_STORE_STEM = r"\.?(?:secrets|credentials|creds|passwords|service[_-]?account(?:[_-]?key)?)"
_SETTINGS = frozenset({"", "json", "yml", "yaml", "toml", "ini", "cfg", "conf", "properties"})
_PAGES = frozenset({"md", "markdown", "mdx", "rst", "adoc", "txt", "html"})
_SENTENCE = r"(?m)(?:\b[^\W\d_]++,? ){3}(?:[^\W\d_]++ |\S{1,80}[.?!:](?:\s|$))|[。！？]"

_KEY_HEADER = r"BEGIN (?:[A-Z0-9]+ ){0,3}(?:PRIVATE KEY(?: BLOCK)?|Static key V1) ?-{4,5}"
# What may lie between the lines of a key that is kept in a string, a comment or an XML file.
_KEY_GAP = r"""(?:\\+[nr]|&#\w+;|[\s"'`+,.\\#*>]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+)++"""
_KEY_BODY = rf"{_KEY_GAP}(?:([A-Za-z0-9+/=]{{40,}})|([\w+/=-]{{8,}}){_KEY_GAP}-{{4,5}} ?END)"
TOKEN_FORMATS = (
    r"AKIA[A-Z2-7]{16}\b",
    r"gh[pousr]_[A-Za-z0-9]{36}",
    r"github_pat_\w{60}",
    r"glpat-[\w-]{20}",
    r"xox[abprs]-\d{8,}-[\w-]{16}",
    r"sk_live_[A-Za-z0-9]{20}",
    r"sk-(?:ant-[a-z]+\d\d|proj|svcacct|or-v1)-[\w-]{32}",
    r"npm_[A-Za-z0-9]{36}\b",
    r"pypi-AgE[\w-]{50}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{20,}",
    r"PuTTY-User-Key-File-\d: \S+\s+Encryption: ",
)
"""Keys and tokens that say what they are. One pattern each: a fixed start makes the search fast."""

SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?:^|_)(?:pass|pwd|auth)|secret|token|secret_key_base|credentials?"
    r"|(?:api|secret|access|private|signing|encryption|master|account)_?key|client_key_data)$"
)
_VAGUE_NAME = (
    r"(?:(?<!auth_)(?<!api_)(?<!access_)(?<!refresh_)token|auth|(?<!client_)secret|pass|credentials?)$"
)
_ASSIGNMENT = (
    r"""(?<![\w.=-])([\w.-]{3,80}+)["']?(?:[ \t]*(?:=>|[:=])[ \t]*|>|(?<=["']), *(?=["']))"""
    r"""(?:"([^"\n]{1,4000})"|'([^'\n]{1,4000})'|([^\s"'<;]{1,4000}+)(?=</|;[\w"]|"|[ \t]*(?:#|\r?$)))"""
)
_CONNECTION_PASSWORD = r"""(?i)(?:://[^\s/:@]*+:(?=[^\s/@]++@)|[;?&] ?(?:password|pwd)=)([^\s@;&"'<]+)"""
_VARIABLE = r"(?:export +|set +)?[A-Z][A-Z0-9_]*=.*"
PLACEHOLDER = (
    r"(?i)example|sample|placeholder|change[_-]?(?:me|it|this)|replace|redacted|your|[_-]here$|xxxx|\*\*\*"
    r"|\.\.\.|…|^[<\[{(%@&*!~^]|^\$[({a-z_]|[$#{%]\{|^(?:true|false|null|none|nil|todo|yes|no)$|^ENC[(\[]"
)
_REFERENCE = (  # a dotted name, a call, an address, a path or a version
    r"[A-Za-z_-]+\d?(?:(?:\.|::)[A-Za-z_-]+\d?)+,?|\w+[(\[].*|\w+://.*|\.{0,2}/.*|[<>=v]*\d+\.\d.*"
)
_HINTS = ("pass", "pwd", "auth", "secret", "token", "key", "credential", "://")  # other lines are skipped
_SHORT_LINES = 12


def is_secret(path: str, text: str) -> bool:
    """Whether the file at `path`, which holds `text`, must not be shown. `path` may be absolute."""
    folder, _, name = path.lower().rpartition("/")
    parent, name = folder.rpartition("/")[2], re.sub(_BACKUP, "", name)
    if _holds_key(text):
        return True
    if re.search(_TEMPLATE, name):
        return False
    if re.search(_SECRET_PATH, f"/{parent}/{name}"):
        return True
    _, stem, extension = split_name(name)
    if extension == "pem":
        return not re.search(r"BEGIN [A-Z0-9 ]{0,20}(?:CERTIFICATE|PUBLIC KEY|PARAMETERS|CRL)", text)
    is_suggestive, language = bool(re.search(_SUGGESTIVE_STEM, stem)), find_language(name)
    if language.is_code or text.startswith("#!"):
        if language.name in ("shell", "text") and _is_environment(text):
            return True
        return is_suggestive and _assigns_secret(text, is_code=True)
    if extension in ("csv", "tsv"):
        return _has_secret_column(text)
    is_store = re.fullmatch(_STORE_STEM, stem)
    is_page = extension in _PAGES or (not extension and not name.startswith("."))
    if is_page and re.search(_SENTENCE, "\n".join(_statements(text))):
        return bool(is_store) and _assigns_secret(text)
    if is_store and extension in _SETTINGS and not re.search(r"(?m)\{\{|^kind: (?!Secret)", text):
        return True
    is_one_value = extension in ("", "txt") and _is_literal(text.strip()) and "\n" not in text.strip()
    if is_one_value and (is_suggestive or parent in ("secrets", ".secrets")):
        return True
    return _is_environment(text) or _assigns_secret(text, is_suggestive=is_suggestive) or _is_key_record(text)


def is_named_as_secret(path: str) -> bool:
    name = re.sub(_BACKUP, "", path.lower())
    is_store = re.search(rf"(?:^|/){_STORE_STEM}(?:\.(?:{'|'.join(filter(None, _SETTINGS))}))?$", name)
    return bool(is_store or re.search(_SECRET_PATH, f"/{name}")) and not re.search(
        _TEMPLATE, name.rpartition("/")[2]
    )


def _holds_key(text: str) -> bool:
    """Whether `text` has a private key or an issued token. A key's header alone is a mere mention."""
    for header in re.finditer(_KEY_HEADER, text):
        if header.start() < 20 and not text[: header.start()].strip("- \r\n"):
            return True
        body = re.compile(_KEY_BODY).match(text, header.end())
        if body and (_is_varied(body[1]) if body[1] else _is_literal(body[2])):
            return True
    return any(
        _is_varied(found[0]) and _is_literal(found[0])
        for one in TOKEN_FORMATS
        for found in re.finditer(one, text)
    )


def _is_environment(text: str) -> bool:
    """Whether `text` has only NAME=value lines, one of which sets a secret."""
    lines = _statements(text)
    return all(re.fullmatch(_VARIABLE, line) for line in lines) and _assigns_secret(text, is_suggestive=True)


def _assigns_secret(text: str, *, is_code: bool = False, is_suggestive: bool = False) -> bool:
    """Whether a setting that is named like a secret has a value like one.

    Where the file's name or shape leaves no doubt (`is_suggestive`), any literal value will do.
    """
    is_short = text.count("\n") <= _SHORT_LINES and len(text) < 2_000
    lines, lowered = text.split("\n"), text.lower().split("\n")
    hinted = {at for hint in _HINTS for at, line in enumerate(lowered) if hint in line}
    text = "\n".join(lines[at] for at in hinted)
    for found in re.finditer(_ASSIGNMENT, text, re.M):
        name, value = snake_case(found[1]), found[2] or found[3] or found[4]
        if (is_code and found[4]) or not _is_literal(value) or re.fullmatch(_REFERENCE, value):
            continue
        if is_code and (snake_case(value) == name or not _is_no_word(value)):  # the name of a field
            continue
        if is_suggestive and (
            re.search(SECRET_NAME, name) or (name.endswith("_key") and is_generated(value))
        ):
            return True
        if _looks_secret(name, value, is_short):
            return True
    return any(
        _is_literal(password) and (is_suggestive or _looks_secret("password", password))
        for password in re.findall(_CONNECTION_PASSWORD, text)
    )


def _looks_secret(name: str, value: str, in_short_file: bool = False) -> bool:
    """Whether a setting's name and value are those of a secret.

    A plain word, as in `password: Password` or `password: postgres`, is a label or a default.
    """
    if not re.search(SECRET_NAME, name) or snake_case(value) == name:
        return False
    if re.search(_VAGUE_NAME, name) and not in_short_file:
        return len(value) >= 16 and is_generated(value)
    return is_generated(value) or _is_no_word(value)


def _has_secret_column(text: str) -> bool:
    lines = [line[:4000] for line in text.splitlines()[:50]]
    rows = list(csv.reader(lines, delimiter=max(",;\t", key=text[:200].count), quotechar=None))
    names = [snake_case(cell.strip('" ')) for cell in rows[0]] if rows else []
    cells = ((name, cell.strip('" ')) for row in rows[1:] for name, cell in zip(names, row, strict=False))
    return any(_is_literal(cell) and _looks_secret(name, cell) for name, cell in cells)


def _is_key_record(text: str) -> bool:
    """Whether `text` is a JSON Web Key with its private part, or a Kubernetes Secret with a value."""
    if '"kty"' in text and re.search(r'"[dk]"\s*:\s*"[\w-]{20}', text):
        return True
    data = "kind: Secret" in text and re.search(r"(?m)^(?:data|stringData):\s+[\w.-]+: *[\"']?(\S+)", text)
    return bool(data and re.search(r"(?m)^kind: Secret\s*$", text) and _is_literal(data[1]))


def _statements(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]


def snake_case(name: str) -> str:
    return re.sub(r"[ .-]|(?<=[a-z])(?=[A-Z])", "_", name).lower()


def _is_literal(value: str) -> bool:
    return len(value) >= 4 and value.isascii() and " " not in value and not re.search(PLACEHOLDER, value)


def _is_varied(value: str) -> bool:
    return len(set(value)) >= 10


def is_generated(value: str) -> bool:
    """Whether `value` looks random: letters and digits, or a long run in both cases."""
    if len(value) >= 7 and re.search(r"\d", value) and re.search(r"[A-Za-z]", value):
        return True
    return len(value) >= 20 and len(re.findall(r"[a-z][A-Z]{2}", value)) >= 2


def _is_no_word(value: str) -> bool:
    return len(value) >= 8 and not re.fullmatch(r"[A-Za-z]+[:.,]?|[A-Z_]+|[\d.,:-]+", value)
