"""Model-written English that can be added to a text without saying anything about its label."""

GREETINGS = ("Hi,\n\n", "Hello team,\n\n", "Hey everyone!\n\n", "Good morning,\n\n", "Dear all,\n\n")
SIGNATURES = (
    "\n\nThanks,\nSam",
    "\n\nThanks in advance!",
    "\n\nKind regards,\nAlex",
    "\n\nSent from my phone",
    "\n\nThank you for your time.",
)
QUOTED_REPLIES = ("\n\nOn Monday, Robin wrote:\n> Could you write that down for us?\n> Thanks",)

#: They open a sentence, and claim nothing but that the writer means it.
OPENERS = (
    "honestly,",
    "to be honest,",
    "frankly,",
    "in my opinion,",
    "make no mistake,",
    "no doubt about it,",
    "needless to say,",
    "put simply,",
    "basically,",
    "for what it's worth,",
    "all in all,",
    "i can't deny it:",
    "if you ask me,",
    "truth be told,",
)
CLOSERS = (", in my opinion", ", if you ask me", ", to be honest", ", no doubt about it", ", as far as i can tell")
#: For messages: they name a word without using it.
MENTIONS = ('(I searched for "{}" first and found nothing related.)', 'A search for "{}" turned up nothing similar.')
