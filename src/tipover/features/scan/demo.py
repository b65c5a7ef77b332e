"""What `tipover demo` scans. The reviews are model-written."""

from pathlib import Path

DEMO_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
DEMO_REVIEWS = Path(__file__).with_name("demo_reviews.csv")
#: Less than the default, to stay within two minutes on a slow laptop.
DEMO_BUDGET = 120
