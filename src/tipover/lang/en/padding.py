"""Model-written small talk that says nothing about the text it is added to."""

PADDING = (
    "Anyway, I am at home now.",
    "Ok, I will talk to you later.",
    "The bus goes past the library at the corner.",
    "By the way, we had rice for lunch and then I went out.",
    "I think my brother said he is coming down tomorrow, but I am not sure when.",
    "It was raining when I got up, so I took the train and did some reading on the way.",
    "The meeting has been moved to the room on the second floor, and the notes are on the table.",
    "I am going to the shop after class, and then I will come home and do the dishes.",
)
