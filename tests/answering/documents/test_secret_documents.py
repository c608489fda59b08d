import json

from goldtrace.cli.main import main
from support.corpora import written

FILES = {
    "database.md": "# Database\n\nThe database password is kept in the vault.\n",
    ".env": "DATABASE=made-up-value\n",
    "database.txt": "DATABASE_PASSWORD=made-up-value\n",
    "logins.csv": "service,password\ndatabase,made-up-value\n",
    "key.md": "The database key.\n\n"
    + "\nmade-up-value\n".join(f"-----{w} PRIVATE KEY-----" for w in ("BEGIN", "END")),
}


def test_ask_counts_secret_documents_and_quotes_none(tmp_path, capsys):
    (written(tmp_path, FILES) / "linked.md").symlink_to(".env")
    command = ["ask", "Where is the database password kept?", "--corpus", str(tmp_path)]
    assert main([*command, "--json"]) == 0
    reply = json.loads(capsys.readouterr().out)
    assert reply["withheld"] == 4
    assert {shown for step in reply["steps"] for shown in step["shown"]} == {"database.md:3"}
    assert main(command) == 0
    out, err = capsys.readouterr()
    assert out.endswith("Withheld: 4 files that hold secrets.\n")
    assert "logins.csv:1: holds a secret" in err
    assert "made-up" not in out + err
