from tests.features.train.conftest import reviews, zoo  # noqa: F401
