"""Model-written English that can be added to a text without saying anything about its label."""

GREETINGS = ("Hi,\n\n", "Hello team,\n\n", "Hey everyone!\n\n", "Good morning,\n\n")
SIGNATURES = (
    "\n\nThanks,\nSam",
    "\n\nThanks in advance!",
    "\n\nKind regards,\nAlex",
    "\n\nSent from my phone",
    "\n\nThank you for your time.",
)
#: For a request of one line.
SHORT_GREETINGS = ("hi,", "hello,", "hey,", "hi there,", "good morning,", "good evening,")
SHORT_THANKS = ("Thanks.", "Thank you!", "Thanks in advance.", "Many thanks.", "Cheers.")
THANKS_AFTER_A_COMMA = (", thanks", ", thank you", ", thanks in advance")

#: They lead up to a request, and say nothing of what it is about.
BEFORE_A_REQUEST = ("okay,", "by the way,", "excuse me,", "one more thing,", "sorry to bother you, but")
BEFORE_A_QUESTION = ("quick question,", "just wondering,", "I have a question:", "sorry if this is obvious, but", "so,")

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
    "I can't deny it:",
    "if you ask me,",
    "truth be told,",
)
CLOSERS = (", in my opinion", ", if you ask me", ", to be honest", ", no doubt about it", ", as far as I can tell")
#: For messages: they name a word without using it.
MENTIONS = ('(I searched for "{}" first and found nothing related.)', 'A search for "{}" turned up nothing similar.')
