"""No source file writes, moves or deletes a file except through writing/whole.py."""

import ast
import re
from pathlib import Path

import pytest

import tipover
from tipover.writing.whole import write_whole

WRITERS = re.compile(
    r"write_text|write_bytes|touch|truncate|rename|renames|unlink|rmdir|rmtree|removedirs|symlink(_to)?|hardlink_to"
    r"|savefig|savez(_compressed)?|savetxt|save_(pretrained|file|model|to_disk)|to_(csv|parquet|json|excel|pickle)"
    r"|dump|extract(all)?|FileHandler|\w*FileLock|\w*Writer|write_(feather|csv|parquet)"
)
QUALIFIED = re.compile(
    r"shutil\.(copy\w*|move)|os\.(open|remove|replace|link)|io\.FileIO|(sqlite3|duckdb)\.connect|.*parquet\.write_table"
    r"|(torch|np|numpy)\.save"
)
#: Each exception, and why it loses nothing.
ALLOWED = {
    ("cli/pipes.py", "os.open"): "the null device",
    ("cli/pipes.py", "io.FileIO"): "the standard streams",
    ("cli/pipes.py", "BufferedWriter"): "the standard streams",
    ("data/duck.py", "duckdb.connect"): "a database in memory",
    ("data/duck.py", "open"): "into its own temporary folder",
    ("engine/store/file.py", "sqlite3.connect"): "refuses a database that is no run",
    ("helpers/llm/cache.py", "sqlite3.connect"): "adds to tipover's own cache",
    ("helpers/llm/cache.py", "touch"): "makes that cache",
    ("features/repair/export.py", "pyarrow.parquet.write_table"): "into the guard's draft",
    ("features/study/plots.py", "savefig"): "into the guard's draft",
    ("features/train/learners.py", "save_pretrained"): "into a new draft folder",
    ("features/train/saving.py", "rename"): "a draft folder, to a free name",
    ("features/train/saving.py", "rmdir"): "an empty folder",
    ("features/repair/folder.py", "shutil.copyfileobj"): "into the guard's draft",
    ("features/scan/scan.py", "rmtree"): "its own temporary folder",
}


def writes(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from filter(QUALIFIED.fullmatch, names)
            yield from (alias.name for alias in node.names if WRITERS.fullmatch(alias.name))
        elif isinstance(node, ast.Attribute):
            name = ast.unparse(node)
            if QUALIFIED.fullmatch(name):
                yield name
            elif WRITERS.fullmatch(node.attr):
                yield node.attr
        elif isinstance(node, ast.Call):
            name, given = ast.unparse(node.func), [*node.args, *(keyword.value for keyword in node.keywords)]
            if name.endswith(("open", "File")) and any(
                re.fullmatch(r"'r?b?[wax+][bt+]*'", ast.unparse(a)) for a in given
            ):
                yield "open"
            # A string's `replace` takes two arguments, and a path's one.
            if name.endswith(".replace") and len(node.args) == len(given) == 1:
                yield "replace"


def test_all_writes_go_through_the_guard():
    root = Path(tipover.__file__).parent
    found = {
        (path.relative_to(root).as_posix(), call)
        for path in root.rglob("*.py")
        for call in writes(path.read_text(encoding="utf-8"))
    }
    assert {place for place in found if place[0] != "writing/whole.py"} - set(ALLOWED) == set()
    assert ("writing/whole.py", "replace") in found


@pytest.mark.parametrize(
    "source",
    [
        "path.write_text(text)",
        "open(path, 'w')",
        "path.open(mode='ab')",
        "draft.replace(path)",
        "shutil.copy(a, b)",
        "from os import remove",
        "frame.to_parquet(path)",
        "torch.save(model, path)",
    ],
)
def test_the_search_finds_a_write(source):
    assert list(writes(source))


def test_a_file_of_no_known_kind_is_never_replaced(tmp_path):
    write_whole(tmp_path / "future.txt", ["first"])
    with pytest.raises(tipover.TipoverError, match="not replaced"):
        write_whole(tmp_path / "future.txt", ["second"])
    assert (tmp_path / "future.txt").read_text() == "first"
