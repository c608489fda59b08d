"""A forge on loopback. It executes GraphQL on GitHub's published schema, and serves REST lists."""

import json
import os
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import graphql
import pytest

from support.running import ROOT

TOKEN = "made-up-token-5c1f0e7a"
PROJECT = "acme/shop"
SCHEMA_VERSION = "16.0.0"

_PACKAGE = ROOT / ".venv/github-schema/node_modules/@octokit/graphql-schema"
_MOST_NODES = 500_000


@cache
def github_schema():
    package = Path(os.environ.get("GOLDTRACE_GITHUB_SCHEMA") or _PACKAGE)
    manifest = package / "package.json"
    if not manifest.exists() or json.loads(manifest.read_bytes())["version"] != SCHEMA_VERSION:
        pytest.skip(f"@octokit/graphql-schema {SCHEMA_VERSION} is not installed; `make test` installs it")
    description = json.loads((package / "schema.json").read_bytes())
    return graphql.build_client_schema(description.get("data", description), assume_valid=True)


@cache
def _is_connection(field_type):
    return str(field_type).rstrip("!").endswith("Connection")


@cache
def _checked(text, size):
    """The parsed query, and its faults: the schema's, and the limits that GitHub adds to them."""
    document = graphql.parse(text)
    faults = [error.message for error in graphql.validate(github_schema(), document)]
    types, counts, total = graphql.TypeInfo(github_schema()), [1], [0]

    class Limits(graphql.Visitor):
        def enter_field(self, node, *_):
            count = 1
            if _is_connection(types.get_type()):
                bounds = [a.value for a in node.arguments or () if a.name.value in ("first", "last")]
                count = int(getattr(bounds[0], "value", size)) if bounds else 0
                if not 1 <= count <= 100:
                    faults.append(f"{node.name.value} needs a `first` or `last` from 1 to 100")
                total[0] += counts[-1] * count
            counts.append(counts[-1] * count)

        def leave_field(self, *_):
            counts.pop()

    graphql.visit(document, graphql.TypeInfoVisitor(types, Limits()))
    return document, faults + ["too many nodes"] * (total[0] > _MOST_NODES)


def _place(node):
    return f"{node['updatedAt']}/{node['number']:09}"


def _resolve(source, info, **arguments):
    value = source.get(info.field_name)
    if callable(value):
        return value(**arguments)
    if not _is_connection(info.return_type):
        return value
    nodes = value or []
    if states := arguments.get("states"):
        nodes = [node for node in nodes if node["state"] in states]
    if wanted := arguments.get("itemTypes"):
        names = {name.title().replace("_", "") for name in wanted}
        nodes = [node for node in nodes if node["__typename"] in names]
    total, order = len(nodes), info.parent_type.name == "Repository" and arguments["orderBy"]
    if order:
        assert order == {"field": "UPDATED_AT", "direction": "DESC"}
        after = arguments.get("after") or "~"
        nodes = sorted((node for node in nodes if _place(node) < after), key=_place, reverse=True)
    first, last = arguments.get("first"), arguments.get("last")
    page = nodes[:first] if first else nodes[-last:]
    place = {
        "hasNextPage": bool(first) and len(nodes) > first,
        "hasPreviousPage": bool(last) and len(nodes) > last,
        "endCursor": _place(page[-1]) if order and page else None,
    }
    return {"totalCount": total, "nodes": page, "pageInfo": place}


class Hidden(dict):
    """A node that the token may not read."""

    def get(self, name, default=None):
        raise graphql.GraphQLError("Resource not accessible", extensions={"type": "FORBIDDEN"})


class FakeForge(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pulls, self.issues = [], []
        self.lists = {}
        """REST lists by path."""
        self.link_origin = self.url
        self.requests = []
        self.script = {}
        """By a request's number, from 1: (status, headers, body), or a function that may return them."""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that was killed leaves a broken pipe."""

    def answer(self, path, authorization, body):
        self.requests.append((path, body))
        scripted = self.script.get(len(self.requests))
        if reply := scripted() if callable(scripted) else scripted:
            return reply
        if authorization != f"Bearer {TOKEN}":
            return 401, {}, {"message": "Bad credentials"}
        if body:
            return self._query(**body) if path == "/api/graphql" else (404, {}, {"message": "Not Found"})
        url = urlsplit(path)
        if url.path not in self.lists:
            return 404, {}, {"message": "Not Found"}
        asked, items = dict(parse_qsl(url.query)), self.lists[url.path]
        if "state" in asked:
            items = [item for item in items if item["state"] == asked["state"]]
        if key := asked.get("order_by"):
            items = sorted(items, key=lambda item: item[key], reverse=asked["sort"] == "desc")
        size, page = min(int(asked.get("per_page", 30)), 100), int(asked.get("page", 1))
        link = {"Link": f'<{self.link_origin}{url.path}?page={page + 1}>; rel="next"'}
        return 200, link if len(items) > size * page else {}, items[size * (page - 1) : size * page]

    def _query(self, query, variables):
        document, faults = _checked(query, variables.get("size"))
        if faults:
            return 200, {}, {"errors": [{"message": fault} for fault in faults]}

        def repository(owner, name, **_):
            if f"{owner}/{name}" != PROJECT:
                raise graphql.GraphQLError("Could not resolve", extensions={"type": "NOT_FOUND"})
            return {"pullRequests": self.pulls, "issues": self.issues}

        root = {"repository": repository}
        result = graphql.execute(
            github_schema(), document, root, variable_values=variables, field_resolver=_resolve
        )
        errors = [{"message": e.message, "path": e.path, **e.extensions} for e in result.errors or ()]
        return 200, {}, {"data": result.data} | ({"errors": errors} if errors else {})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, body = self.server.answer(
            self.path, self.headers.get("Authorization"), json.loads(sent or "null")
        )
        content = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        kind = "text/html" if isinstance(body, str) else "application/json"
        self.send_response_only(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass
