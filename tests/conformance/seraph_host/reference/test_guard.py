"""A web page cannot use the reference host, and no request can fill its memory."""

import anyio
import httpx
import pytest

from seraph_conformance.seraph_host.reference import create_app, serve
from seraph_conformance.seraph_host.reference.api import guard
from tests.conformance.seraph_host.reference.operator import approval_id


def status_in_process(app, url, **headers):
    async def get():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            return (await client.get(f"{url}/health", headers=headers)).status_code

    return anyio.run(get)


def test_a_web_page_cannot_approve_an_install(operator, packages):
    path = packages.high_risk().host_path
    approval = approval_id(operator.act("install", path=path))
    port = operator.base_url.port
    for headers in (
        {"Origin": "https://page.invalid"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Host": f"page.invalid:{port}", "Origin": f"http://page.invalid:{port}"},
        {"Host": "localhost.page.invalid"},
        {"Host": "127.0.0.1.page.invalid"},
        {"Host": "localhost:1@page.invalid"},
        {"Host": "testserver"},
    ):
        assert operator.post(f"/api/approvals/{approval}/approve", headers=headers).status_code == 403, headers
    assert approval_id(operator.act("install", path=path)) == approval


def test_its_own_names_and_pages_are_served(operator):
    for host in ("localhost", "LOCALHOST:8004", "127.0.0.1:8004", "[::1]:8004", "192.0.2.7"):
        assert operator.get("/health", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize("url", ["http://testserver", "http://test"])
def test_a_client_with_no_socket_may_make_up_a_name(workspace, url):
    app = create_app(workspace)
    assert status_in_process(app, url) == 200
    assert status_in_process(app, url, Host="page.invalid") == 403
    assert status_in_process(app, url, Origin="http://page.invalid") == 403


def test_the_command_allows_more(workspace, monkeypatch):
    apps = []
    monkeypatch.setattr(serve._Server, "run_on", lambda server, listener: apps.append(server.config.app))
    options = ["--allow-host=Seraph.invalid", "--allow-origin=http://localhost:3001/"]
    assert serve.main(["--port=0", f"--workspace={workspace}", *options]) == 0
    assert status_in_process(apps[0], "http://test", Host="seraph.invalid:1", Origin="http://localhost:3001") == 200
    assert status_in_process(apps[0], "http://test", Host="other.invalid") == 403


@pytest.mark.parametrize("is_announced", [True, False])
def test_a_body_has_a_limit(operator, monkeypatch, is_announced):
    monkeypatch.setattr(guard, "LARGEST_BODY", 100)

    def status(size):
        body = b'{"path": "absent"}'.ljust(size)
        content = body if is_announced else iter([body[:9], body[9:]])
        headers = {"Content-Type": "application/json"}
        return operator.post("/api/extensions/validate", content=content, headers=headers).status_code

    assert (status(100), status(101)) == (400, 413)


def test_a_browser_is_told_that_an_allowed_page_may_call(workspace):
    app = create_app(workspace, allowed_origins=["http://localhost:3001/"])

    async def permitted(method, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            answer = await client.request(method, "http://test/health", headers=headers)
        return answer.status_code, answer.headers.get("Access-Control-Allow-Origin")

    for method in ("OPTIONS", "GET"):
        assert anyio.run(permitted, method, "http://localhost:3001") == (200, "http://localhost:3001")
        assert anyio.run(permitted, method, "http://page.invalid") == (403, None)
