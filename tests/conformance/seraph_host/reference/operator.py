"""A client of the reference host that approves whatever pauses."""

from contextlib import contextmanager

import httpx

from seraph_conformance.seraph_host.reference import create_app
from seraph_conformance.seraph_host.reference.serve import running


@contextmanager
def operating(workspace):
    with (
        running(create_app(workspace)) as url,
        Operator(base_url=url, timeout=60, verify=False, trust_env=False) as client,
    ):
        yield client


def approval_id(response):
    detail = response.json().get("detail") if response.status_code == 409 else None
    return detail["approval_id"] if isinstance(detail, dict) else None


class Operator(httpx.Client):
    def act(self, route, **body):
        return self.post(f"/api/extensions/{route}", json=body)

    def approve(self, paused):
        assert approval_id(paused), paused.text
        self.post(f"/api/approvals/{approval_id(paused)}/approve").raise_for_status()

    def act_approved(self, route, **body):
        response = self.act(route, **body)
        if approval_id(response):
            self.approve(response)
            response = self.act(route, **body)
        return response

    def do(self, route, **body):
        response = self.act_approved(route, **body)
        assert response.is_success, response.text
        return response.json()

    def install(self, package):
        return self.do("install", path=package.host_path)["extension"]

    def validate(self, package):
        return self.do("validate", path=package.host_path)

    def inspect(self, extension_id):
        return self.get(f"/api/extensions/{extension_id}").raise_for_status().json()["extension"]

    def listed(self, kind):
        return {entry["name"]: entry for entry in self.get(f"/api/{kind}").json()[kind]}
