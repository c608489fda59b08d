import pytest

from goldtrace.index.redaction import REDACTED, redacted

# Made up, and put together here so that no scanner takes this file for a leak.
RANDOM = "q7Zk2Lw9Xb4Tn6Vy1Hc8Rd3Mf5Jp0Gs2Ue7A"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("use ", "sk-" + "ant-api03-" + RANDOM, " for it"),
        ("use ", "sk-" + "test-MADEUPKEY12345", ""),
        ("", "ghp" + "_" + RANDOM, "\n"),
        ("id ", "AKIA" + "IOSFODNN7EXAMPLE", ""),
        ("AWS_SECRET_ACCESS_KEY=", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY", "\n"),
        ("export DB_PASSWORD=", "hunter", " && make"),
        ('{"api_key": "', "plain words here", '"}'),
        ('{\\"token\\": \\"', "abcd1234", '\\"}'),
        ("db:\n  password: ", "swordfish", "\n"),
        ("my password is ", "hunter22", " okay"),
        ("the staging key is ", "9f8e7d6c5b4a3210", ""),
        ("login --token ", "abcdefgh", " --fast"),
        ("postgres://app:", "s3cret", "@db/shop"),
        ("Authorization: Bearer ", "abc123def456", ""),
        ("curl -u me:", "secret", " localhost"),
        ("try ", RANDOM, "."),
        ("try ", "0123456789abcdef" * 2, "."),
        ("", "-----BEGIN RSA PRIVATE" + " KEY-----\nabc\ndef", ""),
        ("", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl", ""),
    ],
)
def test_a_secret_goes_and_the_rest_stays(before, secret, after):
    assert redacted(before + secret + after) == before + REDACTED + after


@pytest.mark.parametrize(
    "text",
    [
        "The token is dropped when the password check in auth.py fails",
        "token = read_token(request)",
        "TestResumeAfterMergingMain2Branches fails in parseIPv6AddressFromHeader",
        "revert 394f81fab87f71aa8938d91ff7a067c524ff344b",
        "api_key: ${API_KEY}, max_tokens: 4096",
        "sort by key src/cart2.py:12",
    ],
)
def test_prose_and_code_stay(text):
    assert redacted(text) == text
