import pytest

from goldtrace.errors import InputError
from goldtrace.tasks.forges.client import Client
from goldtrace.tasks.forges.github import MERGED_PULLS
from goldtrace.tasks.forges.pages import Pages
from goldtrace.tasks.forges.settings import Forge
from support.forge_server import PROJECT, TOKEN, FakeForge, github_schema

NOW = {"Date": "Mon, 01 Jan 2024 12:00:00 GMT"}
SPENT = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1_704_110_400 + 900, **NOW}
VARIABLES = {"owner": "acme", "name": "shop"}


@pytest.fixture
def client(server):
    server.lists["/api/v3/things"] = list(range(250))
    news, pauses = [], []
    with Client(Forge("github", f"{server.url}/api/v3", PROJECT), news.append, pauses.append) as client:
        client.news, client.pauses = news, pauses
        yield client


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        ((403, SPENT, {"message": "API rate limit exceeded"}), 901),
        ((200, SPENT, {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}), 901),
        ((403, {"Retry-After": 7}, {"message": "You have exceeded a secondary rate limit"}), 7),
        ((403, {}, {"message": "You have exceeded a secondary rate limit"}), 60),
        ((429, {"RateLimit-Remaining": 0, "RateLimit-Reset": 1_704_110_430, **NOW}, "Retry later"), 31),
    ],
)
def test_a_rate_limit_is_waited_out_with_a_message(server, client, reply, wait):
    server.script[1] = reply
    assert client.page("/things", 3) == {"nodes": list(range(200, 250)), "next": None}
    assert client.pauses == [wait]
    assert client.news == [f"acme/shop: GitHub's rate limit; waiting {wait} s"]


def test_server_errors_are_retried_with_smaller_pages(server, client):
    github_schema()
    server.script = {
        1: (502, {}, "<html>Bad gateway</html>"),
        2: (200, {}, {"errors": [{"message": "Something went wrong while executing your query."}]}),
        3: (200, {"Content-Type": "application/json"}, '{"data": {"repo'),
    }
    assert client.query(MERGED_PULLS, VARIABLES, 48).data["repository"]["listing"]["nodes"] == []
    assert [body["variables"]["size"] for _, body in server.requests] == [48, 24, 12, 6]
    assert client.pauses == [1, 2, 4]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((503, {}, "down"), "failed 6 times.*503.*goes on from where it stopped"),
        ((429, {"Retry-After": 1}, {}), "kept its rate limit.*run again later"),
        ((401, {}, {"message": f"{TOKEN} has expired"}), r"refused the token \(401 \*\*\* has.*set GH_TOKEN"),
        ((403, {}, {"message": "Resource protected by SAML"}), "SAML.*set GH_TOKEN"),
        ((404, {}, {}), "not found at.*check forge.project"),
        ((200, {}, "<html>Sign in</html>"), "no API reply.*set forge.api_url"),
    ],
)
def test_a_lasting_fault_names_its_remedy(server, client, reply, message):
    server.script = dict.fromkeys(range(20), reply)
    with pytest.raises(InputError, match=message) as caught:
        client.page("/things", 1)
    assert TOKEN not in str(caught.value)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (MERGED_PULLS.replace("commits(last: 100)", "commits"), "needs a `first`"),
        (MERGED_PULLS.replace("first: 20", "first: 101"), "needs a `first`"),
        (MERGED_PULLS.replace("headRefOid", "headSha"), "Cannot query field"),
    ],
    ids=["unbounded", "too large", "unknown field"],
)
def test_a_query_that_github_would_refuse_is_refused(client, query, message):
    github_schema()
    with pytest.raises(InputError, match=message):
        client.query(query, VARIABLES, 50)


def test_an_unknown_project_is_named(client):
    github_schema()
    with pytest.raises(InputError, match=r"check forge\.project"):
        client.query(MERGED_PULLS, VARIABLES | {"name": "shoop"}, 50)


def test_the_token_stays_on_its_origin(server, client, tmp_path):
    other = FakeForge()
    try:
        server.link_origin = other.url
        assert Pages(client, tmp_path).whole_list("/things", "1") == list(range(250))
        server.script[4] = (301, {"Location": "/api/v3/things?per_page=2"}, {})
        assert client.page("/renamed", 1)["nodes"] == [0, 1]
        server.script[6] = (302, {"Location": f"{other.url}/api/v3/things"}, {})
        with pytest.raises(InputError, match="where the token is not sent"):
            client.page("/things", 1)
        assert other.requests == []
    finally:
        other.stop()


def test_an_item_deleted_after_it_was_listed_does_not_end_the_crawl(client, tmp_path):
    assert Pages(client, tmp_path).whole_list("/pulls/9/comments", "1") == []
    assert "is gone" in client.news[0]
