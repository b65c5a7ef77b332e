"""British and American spelling. The lists are model-written."""

from functools import cache

from tipover.lang.spelling import zipf

#: What differs, the endings that it may take, and the stems before it.
_PATTERNS = (
    (
        ("our", "or"),
        "- s ed ing ful less able ably ite ites hood hoods al ly",
        "arm behavi cand clam col endeav fav flav harb hon hum lab neighb od parl rig rum sav splend tum val vap",
    ),
    (
        ("is", "iz"),
        "e es ed ing ation ations er ers able",
        "apolog author unauthor capital categor central character critic custom digit emphas familiar final general "
        "global hospital initial item legal local maxim memor minim mobil modern monet normal optim organ patron penal "
        "personal priorit privat public real recogn unrecogn reorgan revolution sanit scrutin serial social special "
        "stabil standard subsid summar symbol sympath synchron util visual",
    ),
    (("ys", "yz"), "e ed ing er", "anal paral"),
    (("ll", "l"), "ed ing er ers", "cance trave labe mode signa fue dia leve channe counse tota"),
    (("re", "er"), "- s", "cent theat lit fib kilomet centimet millimet calib somb meag"),
    (("ce", "se"), "- s less", "defen offen preten"),
)
_PAIRS = (
    "grey/gray jewellery/jewelry aluminium/aluminum aeroplane/airplane pyjamas/pajamas sceptical/skeptical "
    "sceptic/skeptic cosy/cozy moustache/mustache mould/mold manoeuvre/maneuver enrol/enroll enrolment/enrollment "
    "fulfil/fulfill fulfilment/fulfillment instalment/installment instalments/installments skilful/skillful "
    "marvellous/marvelous centred/centered ageing/aging catalogue/catalog catalogues/catalogs judgement/judgment "
    "acknowledgement/acknowledgment paediatric/pediatric anaemia/anemia diarrhoea/diarrhea artefact/artifact "
    "artefacts/artifacts yoghurt/yogurt doughnut/donut savoury/savory"
)
#: The American word has other senses, in which the British spell it alike.
_ONLY_TO_AMERICAN = (
    "cheque/check cheques/checks chequing/checking programme/program programmes/programs licence/license "
    "licences/licenses tyre/tire tyres/tires metre/meter metres/meters practise/practice practising/practicing "
    "kerb/curb whilst/while amongst/among learnt/learned spelt/spelled"
)
#: The patterns also give forms that nobody writes.
_RAREST = 1.8


@cache
def to_american() -> dict[str, str]:
    return {british: american for american, british in to_british().items()} | _pairs(_ONLY_TO_AMERICAN)


@cache
def to_british() -> dict[str, str]:
    found = _pairs(_PAIRS)
    for (british, american), endings, stems in _PATTERNS:
        for stem in stems.split():
            found |= {stem + british + end.strip("-"): stem + american + end.strip("-") for end in endings.split()}
    return {us: gb for gb, us in found.items() if min(zipf(gb, "en"), zipf(us, "en")) >= _RAREST}


def _pairs(listing: str) -> dict[str, str]:
    return {british: american for british, _, american in (pair.partition("/") for pair in listing.split())}
