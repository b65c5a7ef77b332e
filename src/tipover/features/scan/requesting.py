"""Handing a batch LLM's requests to the user."""

from collections.abc import Mapping

from tipover.core.errors import WaitingForReplies
from tipover.engine.failures import json_line
from tipover.helpers.llm.batch import BatchFolder
from tipover.writing import kinds
from tipover.writing.whole import write_whole

#: The most that OpenAI takes in a file is 50,000, or 200 MB.
_REQUESTS_A_FILE = 30_000


def hand_over(requests: Mapping[str, object], folder: BatchFolder) -> WaitingForReplies:
    """A file that is out for replies is never changed, and what it asks is not asked again."""
    asked = {key for keys in folder.unanswered().values() for key in keys}
    fresh = [request for key, request in requests.items() if key not in asked]
    for start in range(0, len(fresh), _REQUESTS_A_FILE):
        lines = map(json_line, fresh[start : start + _REQUESTS_A_FILE])
        write_whole(folder.requests(max(folder.numbers(), default=0) + 1), lines, kinds.REQUESTS)
    due = {number: keys for number, keys in folder.unanswered().items() if keys & requests.keys()}
    return WaitingForReplies({folder.requests(number): folder.replies(number) for number in due})
