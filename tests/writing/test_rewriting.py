"""A file that is written again keeps its mode, its owner and its links."""

import os
import stat
from pathlib import Path

import pytest

import tipover
from tipover.writing.whole import write_whole

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def rewrite():
    """Two cases come back into the suite."""
    lines = Path("suite.jsonl").read_text().splitlines(keepends=True)
    lost = [line for line in lines if '"control"' not in line][:2]
    Path("suite.jsonl").write_text("".join(line for line in lines if line not in lost))
    assert tipover.make_suite("run", "suite.jsonl").added == 2
    tipover.write_report("run")
    return "".join(lines)


@pytest.mark.parametrize("wanted", [0o600, 0o640, 0o666])
def test_the_mode_is_kept(project, wanted):
    files = [Path("suite.jsonl"), Path("run/report.html"), Path("run/failures.jsonl")]
    for path in files:
        path.chmod(wanted)
    rewrite()
    assert [mode(path) for path in files] == [wanted] * 3


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_link_is_kept(project, link):
    Path("shared").mkdir()
    kept = Path("suite.jsonl").rename(project / "shared/suite.jsonl")
    kept.chmod(0o600)
    link(Path("suite.jsonl"), kept)
    assert rewrite() == kept.read_text()
    assert kept.samefile("suite.jsonl") and mode(kept) == 0o600
    assert list(Path("shared").iterdir()) == [Path("shared/suite.jsonl")]


def test_a_link_to_a_file_that_is_not_there_yet(project):
    Path("latest.jsonl").symlink_to("suites/1.jsonl")
    tipover.make_suite("run", "latest.jsonl")
    assert Path("latest.jsonl").is_symlink() and Path("suites/1.jsonl").read_text() == Path("suite.jsonl").read_text()


def test_the_owner_is_kept(project):
    if os.geteuid():
        pytest.skip("only root can give a file away")
    os.chown("suite.jsonl", 1234, 4321)
    rewrite()
    assert (Path("suite.jsonl").stat().st_uid, Path("suite.jsonl").stat().st_gid) == (1234, 4321)


def test_a_groups_rights_never_go_to_another(project, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    if os.geteuid():
        pytest.skip("only root can give a file away")
    os.chown("suite.jsonl", -1, 4321)
    Path("suite.jsonl").chmod(0o660)
    monkeypatch.setattr(os, "chown", refuse)
    rewrite()
    assert mode("suite.jsonl") == 0o600


def test_the_draft_of_a_private_file_is_private_and_follows_no_stale_link(tmp_path):
    def pieces():
        yield "## tipover scan: new\n"
        seen.update({path.name: mode(path) for path in tmp_path.iterdir() if path.name != "notes"})

    seen, path = {}, tmp_path / "scan.md"
    path.touch(0o600)
    (tmp_path / "notes").write_text("mine")
    (tmp_path / ".scan.md.partial").symlink_to(tmp_path / "notes")
    write_whole(path, pieces())
    assert seen == {"scan.md": 0o600, ".scan.md.partial": 0o600}
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_new_file_follows_the_umask(tmp_path):
    before = os.umask(0o027)
    try:
        write_whole(tmp_path / "new", ["text"])
    finally:
        os.umask(before)
    assert mode(tmp_path / "new") == 0o640
