"""Trains the tutorial's two models on train.csv. Its tickets, like those of dev.csv, are model-written."""

import pandas as pd
import skops.io
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

rows = pd.read_csv("train.csv")
words = TfidfVectorizer()
pieces_of_words = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))

for name, features in (("model.skops", words), ("next.skops", pieces_of_words)):
    model = make_pipeline(features, LogisticRegression(C=10)).fit(rows["text"], rows["label"])
    skops.io.dump(model, name)
