import pytest

from goldtrace.io.rows import tidy_path


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (r" .\src\app.py", "src/app.py"),
        (r"arch\x86\boot.c", "arch/x86/boot.c"),
        (r"src/caf\xe9.py", r"src/caf\xe9.py"),
    ],
)
def test_backslashes_are_folders_unless_they_escape_bytes(written, read):
    assert tidy_path(written) == read
