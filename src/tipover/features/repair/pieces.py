"""Moving the embedding of each piece of a mistyped word towards the words that are mistyped into it.

"terrbile" is read as "terr" and "bile", which sound text seldom holds. The best embedding for such a piece is the mean
of what it stands for, and counting finds that in seconds, where gradient steps take minutes.
"""

from collections import Counter, defaultdict
from itertools import chain
from typing import Any

import torch

from tipover.features.repair.drills import Drills

#: The uses that every token is given beside those in the rows, as it may have them in other texts.
_UNSEEN_USES = 2.0
_PULLS_AT_ONCE = 4096


def blend_pieces(table: torch.Tensor, tokenizer: Any, drills: Drills) -> None:
    """Changes the embeddings in `table`. Each token is held in place by its uses in the unedited rows."""

    def tokens(texts: list[str]) -> list[list[int]]:
        return list(tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])

    pulls: dict[tuple[int, int], float] = defaultdict(float)
    for word, weight, slips in drills.typos():
        # Many tokenizers join the space to the word's first piece.
        own, *mistyped = tokens([f" {each}" for each in (word, *slips)])
        for piece, count in Counter(chain.from_iterable(mistyped)).items():
            for meant in (targets := [piece] if piece in own else own):
                pulls[piece, meant] += weight * count / len(slips) / len(targets)
    if not pulls:
        return
    pieces, meant_pieces = torch.tensor(list(pulls), device=table.device).T
    weights = torch.tensor(list(pulls.values())).to(table)[:, None]
    used = torch.tensor(list(chain.from_iterable(tokens(drills.texts))), device=table.device)
    totals = (
        (torch.bincount(used, minlength=len(table))[:, None] + _UNSEEN_USES).to(table).index_add(0, pieces, weights)
    )
    with torch.no_grad():
        before = table.clone()
        for part in torch.arange(len(pieces)).split(_PULLS_AT_ONCE):
            shifts = before[meant_pieces[part]] - before[pieces[part]]
            table.index_add_(0, pieces[part], weights[part] / totals[pieces[part]] * shifts)
