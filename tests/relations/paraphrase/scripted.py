"""A stand-in for a capable LLM, whose every answer is known."""

import json

from tests.servers.fakes import FakeLlm, completion, edit
from tipover.relations.wording.paraphrase import fitness

OPENINGS = ("", "Well, ", "So, ", "Right, ", "Now, ", "Okay, ")
WELL_WRITTEN = {
    "How do I reset my password?": "how can I get a new password?",
    "Tell me the capital of Peru.": "tell me which city Peru is governed from.",
    "My order 4417 has not arrived yet.": "my order 4417 has not come yet.",
    "Please delete the photos that I sent to Maria.": "please erase the photos that I sent to Maria.",
}
TRUTHS = {version: good for *_, versions in fitness._TO_READ for version, good in versions.items()}


class Capable:
    """`write` gives a question's versions. It accepts any version without one of the `objectionable` words."""

    def __init__(self, write, objectionable=("nonsense",)):
        self.write, self.objectionable, self.written, self.read = write, objectionable, [], []

    def reply(self, body):
        question = json.loads(body["messages"][-1]["content"])
        if "items" in question:
            return {"edits": [edit(item) for item in question["items"]]}
        if "versions" in question:
            self.read += [question] * (question["versions"][0] not in TRUTHS)
            verdicts = (TRUTHS.get(v, not any(w in v for w in self.objectionable)) for v in question["versions"])
            return {"readings": [{"same_meaning": good, "natural": True, "same_label": True} for good in verdicts]}
        if question["text"] in WELL_WRITTEN:
            return {"versions": [opening + WELL_WRITTEN[question["text"]] for opening in OPENINGS]}
        self.written.append(question)
        return {"versions": self.write(question)}

    def serve(self):
        return FakeLlm(then=lambda call: completion(call, json.dumps(self.reply(call.body))))


def router(texts):
    """It knows a cancellation by one word alone."""
    return [{"cancel": 0.9, "other": 0.1} if "cancel" in text else {"cancel": 0.2, "other": 0.8} for text in texts]
