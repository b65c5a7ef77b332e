"""Scans that are killed or fill the disk, each in a child of this process, so that imports are paid for once.

python accidents.py FOLDER ROWS.json
"""

import json
import os
import resource
import signal
import sqlite3
import sys
from itertools import count
from pathlib import Path

import toys

from tipover import TipoverError

root, rows = Path(sys.argv[1]), [tuple(row) for row in json.loads(Path(sys.argv[2]).read_text())]
connect = sqlite3.connect


def before_each_statement(act):
    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(act)
        return connection

    sqlite3.connect = traced


def scan_in_a_child(name, prepare, *arguments):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    prepare(*arguments)
    try:
        toys.scan(toys.Reviewer(), rows, root / name)
    except TipoverError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(2)
    os._exit(0)


def die_at(number):
    numbers = count()
    before_each_statement(lambda statement: next(numbers) == number and os.kill(os.getpid(), signal.SIGKILL))


def limit_files(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


statements = []
before_each_statement(statements.append)
toys.scan(toys.Reviewer(), rows, root / "unbroken")
sqlite3.connect = connect

commits = [number for number, statement in enumerate(statements) if statement.strip().startswith("COMMIT")]
# In the middle of transactions, from the schema's on; and while the outputs are written from what was stored.
moments = [*commits[:3], *commits[4::2], commits[-1] + 20, len(statements) - 1]
statuses = {f"killed-{number}": scan_in_a_child(f"killed-{number}", die_at, number) for number in moments}
whole = (root / "unbroken/run.sqlite").stat().st_size
statuses |= {f"full-{size}": scan_in_a_child(f"full-{size}", limit_files, size) for size in (100, whole - 12_288)}
print(json.dumps(statuses))
