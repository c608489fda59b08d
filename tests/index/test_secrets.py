"""Every secret here is made up. Those that scanners know are put together, so that none flags this file."""

import pytest

from goldtrace.index.secrets import is_secret

BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
BODY = "bWFkZSB1cCBmb3IgYSB0ZXN0LCBhbmQgdGhlIGtleSB0byBub3RoaW5nIGF0IGFs"
KEY = f"{BEGIN}\n{BODY}\n{END}\n"
TOKEN = "ghp_" + BODY[:36]
FILLER = "".join(f"option{number}: {number}\n" for number in range(20))

NAMES = """.env api/.env.production .ENV.local prod.env .env~ #.env# .env.bak .envrc id_ed25519 id_rsa.old
.aws/credentials config/master.key store.p12 server.pem .netrc .pgpass .git-credentials
.docker/config.json terraform.tfstate secrets.toml credentials.json"""
SECRET = {
    "notes.md": f"Here is the key that we use.\n\n```\n{KEY}```\n",
    "deploy": f"{BEGIN}\nshort\n",
    "old.txt": f"host\n{BEGIN}\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,00\r\n\r\n{BODY}\r\n",
    "Keys.java": f'String key = "{BEGIN}\\n" +\n    "{BODY}\\n";',
    "project-1234.json": f'{{"type": "service_account", "key": "{BEGIN}\\nmade-up-value\\n{END}\\n"}}',
    ".env.example": f"GITHUB_TOKEN={TOKEN}\n",
    "client.py": f'import os\nheaders = {{"Authorization": "Bearer {TOKEN}"}}\n',
    "production": "# For the live site. Do not share it.\nDEBUG=0\nDB_PASSWORD=swordfish\n",
    "setenv.sh": "#!/bin/sh\nexport API_TOKEN='made-up-value'\n",
    "profiles.ini": "[default]\naws_secret_access_key = made-up-value\n",
    "vars": "MAPS_KEY=made9up7\n",
    "credentials.md": "These are for the live site.\n\npassword: made9up7\n",
    ".npmrc": "//registry.invalid/:_authToken=made-up-value\n",
    "config/secrets.prod.yml": "production:\n  secret_key_base: madeupvalue\n",
    "config/database.yml": f"{FILLER}password: made-up-value  # rotated yearly\n",
    "application.properties": f"{FILLER}url=postgres://shop:made9up7@db/shop\n",
    "appsettings.json": '{"Main": "Server=db;Password=made9up7;Encrypt=yes"}',
    "settings.xml": "<server><id>a</id><password>made9up7</password></server>",
    "cluster.yaml": f"{FILLER}users:\n- user:\n    client-key-data: {BODY}\n",
    "db.yaml": "kind: Secret\ndata:\n  anything: bWFkZQ==\n",
    "jwk.json": f'{{"kty": "EC", "d": "{BODY}"}}',
    "local_settings.py": 'DEBUG = True\nDATABASE_PASSWORD = "made-up-value"\n',
    "wp-config.php": "<?php\ndefine('DB_PASSWORD', 'made-up-value');\n",
    "token.txt": "made-up-value\n",
    "secrets/db": "made-up-value\n",
    "export.csv": "name,url,username,password\nbank,,me,made9up7\n",
    "deploy_keys.csv": f"Access key ID,Secret access key\nsomeone,{BODY}\n",
}
ORDINARY = {
    ".env.sample": "DB_PASSWORD=made9up7\n",
    "example.env": "DB_PASSWORD=made9up7\n",
    "secrets.yml.template": "password: made9up7\n",
    ".env/lib/site.py": "x = 1\n",
    "id_rsa.pub": f"ssh-rsa {BODY}\n",
    "ca.pem": f"-----BEGIN CERTIFICATE-----\n{BODY}\n",
    "pem.py": f'HEADER = "{BEGIN}"\nFOOTER = "{END}"\n',
    "pem.go": f'var marks = []string{{\n"{BEGIN}",\n"{END}",\n}}\n',
    "keys.md": f"A key file looks like this.\n\n{BEGIN}\nMIIEow...\n{END}\n",
    "aws.md": "Set the id to " + "AKIA" + "IOSFODNN7EXAMPLE, and then:\n\n    password: hunter22\n",
    "secrets.py": 'PASSWORD = os.environ["PASSWORD"]\ntoken = make_token\n',
    "login.py": 'def test_login():\n    password = "hunter22"\n',
    "tokens.py": 'END_TOKEN = "endmarker"\n',
    "credentials.ts": 'const fields = { password: "password", credentials: "include" };\n',
    "passwords.txt": "Passwords must be twelve characters long.\nPassword: required\n",
    "versions.sh": "NODE=20\nTOKEN=$(cat token)\n",
    ".npmrc": "//registry.invalid/:_authToken=${NPM_TOKEN}\n",
    "compose.yaml": "environment:\n  POSTGRES_PASSWORD: postgres\n  URL: postgres://postgres:postgres@db\n",
    "ci.yml": "token: ${{ secrets.TOKEN }}\nid-token: write\npassword: /run/secrets/db\n",
    "locales/de.json": '{"password": "Passwort", "forgotPassword": "Passwort vergessen?"}',
    "design-tokens.yml": f"{FILLER}token: primary-500\n",
    "package.json": '{"registry-auth-token": "^4.2.1", "next-auth": "4.24.0-beta.1"}',
    "usage.csv": "model,token,password\nsmall,gpt2-large,required\n",
    "templates/secrets.yaml": "kind: Secret\ndata:\n  password: {{ .Values.password }}\n",
}


@pytest.mark.parametrize("path", NAMES.split())
def test_a_name_is_enough(path):
    assert is_secret(path, "anything\n")


@pytest.mark.parametrize("path", SECRET)
def test_content_tells_a_secret(path):
    assert is_secret(path, SECRET[path])
    assert not is_secret(path, "")


@pytest.mark.parametrize("path", ORDINARY)
def test_templates_and_mentions_are_no_secrets(path):
    assert not is_secret(path, ORDINARY[path])
