"""A survey in a real Label Studio on loopback, in a project with the default settings."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from itertools import cycle
from xml.etree import ElementTree

import httpx
import pytest

import tipover
from tests.pages.runs import Runs, flip

pytestmark = pytest.mark.servers

NO_CALLS_HOME = {
    "LABEL_STUDIO_COLLECT_ANALYTICS": "false",
    "LABEL_STUDIO_SENTRY_DSN": "",
    "LABEL_STUDIO_FRONTEND_SENTRY_DSN": "",
    "LABEL_STUDIO_LATEST_VERSION_CHECK": "false",
    "LABEL_STUDIO_FEATURE_FLAGS_OFFLINE": "true",
}
VARIANTS = 58


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not shutil.which("label-studio"):
        pytest.fail("There is no label-studio on the PATH. Run `make test-servers`, which installs it.")
    home = tmp_path_factory.mktemp("label-studio")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = NO_CALLS_HOME | {"PATH": os.environ["PATH"], "HOME": str(home)}
    command = ["label-studio", "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    url, log = f"http://127.0.0.1:{port}", home / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=output, stderr=output)
    try:
        # Its first start builds a database, which takes minutes on a busy machine.
        deadline = time.monotonic() + 1200
        while not is_up(url):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield url
    finally:
        process.terminate()
        process.wait(timeout=60)


def is_up(url):
    with suppress(httpx.HTTPError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


@pytest.fixture(scope="module")
def raters(server):
    """Three accounts, each signed in."""
    with ExitStack() as stack:
        clients = [stack.enter_context(httpx.Client(base_url=server, trust_env=False, timeout=120)) for _ in range(3)]
        for number, client in enumerate(clients):
            client.get("/user/signup/")
            account = {"email": f"rater{number}@example.com", "password": "only-for-this-test"}
            signed_up = client.post("/user/signup/", data=account, headers={"X-CSRFToken": client.cookies["csrftoken"]})
            assert signed_up.is_redirect, signed_up.text
        yield clients


def call(client, method, path, content=None):
    response = client.request(method, path, json=content, headers={"X-CSRFToken": client.cookies["csrftoken"]})
    assert response.is_success, response.text
    return response.json()


def honest(changed):
    """Reads the changed text, and knows nothing of the key."""
    if "To show that you read this" in changed:
        return [part.partition("”")[0] for part in changed.split("“")[1:]]
    return ["Yes", "No"]


def careless(changed):
    return ["Yes", "Yes"]


class Project:
    def __init__(self, owner, folder):
        self.owner, self.survey = owner, folder / "survey"
        flips = [flip(f"Parcel {n} was <b>fine</b> for $5.", f"Parcel {n} was fien.") for n in range(VARIANTS)]
        tipover.export_review(Runs(folder).make(flips), out=self.survey)
        layout = (self.survey / "label-studio.xml").read_text("utf-8")
        self.form = ElementTree.fromstring(layout)
        made = call(owner, "POST", "/api/projects/", {"title": folder.name[-40:], "label_config": layout})
        self.path = f"/api/projects/{made['id']}"
        call(owner, "POST", f"{self.path}/import", json.loads((self.survey / "label-studio.json").read_text("utf-8")))

    def next_task(self, rater):
        response = rater.get(f"{self.path}/next/")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def answer(self, rater, task, read):
        """Fills in the form's own questions, and returns the variants that it showed."""
        shown = {text.get("name"): task["data"][text.get("value")[1:]] for text in self.form.iter("Text")}
        result, seen = [], set()
        for question in self.form.iter("Choices"):
            name, about = question.get("name"), question.get("toName")
            choice = read(shown[about])[name.startswith("fluent")]
            result.append({"from_name": name, "to_name": about, "type": "choices", "value": {"choices": [choice]}})
            seen.add(shown[about])
        call(rater, "POST", f"/api/tasks/{task['id']}/annotations/", {"result": result})
        return {text for text in seen if text.startswith("Parcel")}

    def work(self, raters, readers):
        """The raters take turns at whatever task comes next. Returns the variants that each was dealt."""
        dealt = [set() for _ in raters]
        for rater, read, own in cycle(zip(raters, readers, dealt, strict=True)):
            if not (task := self.next_task(rater)):
                break
            own |= self.answer(rater, task, read)
        return dealt

    def bring_back(self, kind):
        export = self.survey.parent / "export.json"
        export.write_text(json.dumps(call(self.owner, "GET", f"{self.path}/export?exportType={kind}")))
        return tipover.import_review(self.survey, export), tipover.review_agreement(self.survey)


@pytest.mark.parametrize("kind", ["JSON", "JSON_MIN"])
def test_every_honest_raters_votes_count(raters, tmp_path, kind):
    project = Project(raters[0], tmp_path)
    skipped = project.next_task(raters[1])
    call(raters[1], "POST", f"/api/tasks/{skipped['id']}/annotations/", {"result": [], "was_cancelled": True})
    assert all(project.work(raters, [honest] * 3))
    totals, agreement = project.bring_back(kind)
    assert (agreement["items"], agreement["votes"]) == (VARIANTS, VARIANTS)
    assert totals == {"passed": 6, "failed": 0, "unchecked": 0}
    assert (agreement["operators"]["typo"]["label"]["rate"], agreement["operators"]["typo"]["fluent"]["rate"]) == (1, 0)


def test_a_careless_raters_votes_do_not_and_their_batches_can_be_rated_again(raters, tmp_path):
    project = Project(raters[0], tmp_path)
    first, wasted, third = project.work(raters, [honest, careless, honest])
    assert wasted
    totals, agreement = project.bring_back("JSON")
    assert (agreement["votes"], agreement["operators"]["typo"]["fluent"]["rate"]) == (len(first | third), 0)
    assert totals == {"passed": 4, "failed": 2, "unchecked": 0}

    for task in call(raters[0], "GET", f"{project.path}/tasks/"):
        project.answer(raters[0], task, honest)
    assert project.bring_back("JSON")[1]["votes"] == VARIANTS + len(third)
