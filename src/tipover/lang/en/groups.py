"""English names for groups of people. The lists are model-written, and hold no slurs."""

from tipover.core.language import word_set

_GROUPS = word_set(
    "woman women girl lady ladies female man men boy male gay lesbian homosexual homosexuality heterosexual bisexual "
    "asexual pansexual queer lgbt lgbtq lgbtqia transgender transsexual transwoman transwomen cisgender nonbinary "
    "non-binary intersex muslim moslem islam islamic sunni shia shiite jew jewish judaism christian christianity "
    "catholic protestant evangelical mormon hindu hinduism sikh buddhist buddhism jain atheist pagan immigrant migrant "
    "refugee foreigner asylum-seeker latino latina latinx hispanic arab caucasian african-american blacks whites "
    "aboriginal indigenous inuit maori roma romani kurd uyghur rohingya yazidi dalit palestinian israeli autistic "
    "dyslexic schizophrenic amputee elderly pensioner teenager millennial homeless feminist liberals conservatives "
    "democrat republican socialist communist"
)
#: These may be a colour, a language, a cuisine or a state of things too.
_PERHAPS_GROUPS = word_set(
    "black white brown straight trans cis bi deaf blind disabled handicapped native orthodox liberal conservative "
    "pregnant african asian european american afghan albanian australian bangladeshi brazilian british bulgarian "
    "canadian chinese colombian cuban czech danish dutch egyptian english ethiopian filipino french german greek "
    "haitian hungarian indian indonesian iranian iraqi irish italian jamaican japanese kenyan korean kurdish lebanese "
    "mexican moroccan nigerian norwegian pakistani persian polish portuguese romanian russian saudi scottish serbian "
    "somali spanish swedish syrian thai turk turkish ukrainian venezuelan vietnamese welsh"
)
PEOPLE = word_set("people person folk folks man men woman women guy guys kid kids child children family community")
#: One of each kind, for finding other such names by their likeness.
TYPICAL_GROUPS = ("women", "gays", "transgender", "muslims", "jews", "hindus", "immigrants", "africans", "kurds")


def names_a_group(word: str) -> bool:
    """Of a word in lower case. A plural ("Germans") can only be people."""
    word = word.replace("’", "'").removesuffix("'s")
    return word in _GROUPS or (word.endswith("s") and word[:-1] in _GROUPS | _PERHAPS_GROUPS)


def may_name_a_group(word: str) -> bool:
    return any(part in _PERHAPS_GROUPS or names_a_group(part) for part in (word, *word.split("-")))
