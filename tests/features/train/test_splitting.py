from tipover.core.records import Seed
from tipover.features.train.splitting import split_rows


def rows(count):
    return [Seed(i, f"text {i}", "ab"[i % 2]) for i in range(count)]


def texts(part):
    return {" ".join(row.text.lower().split()) for row in part}


def test_the_holdout_is_2000_rows_or_a_fifth():
    assert [len(split_rows(rows(count), [], None, 0).holdout) for count in (100, 12_000)] == [20, 2000]


def test_no_text_is_on_two_sides():
    data = [*rows(100), *(Seed(100 + row.row, row.text.upper() + " ", row.label) for row in rows(100))]
    split = split_rows(data, [], None, 0)

    assert len(texts(split.train)) + len(texts(split.dev)) + len(texts(split.holdout)) == 100
    assert len(split.train) + len(split.dev) + len(split.holdout) + split.repeats == 200


def test_given_dev_rows_are_kept_out_of_the_rest():
    split = split_rows(rows(100), rows(10), 5, 0)
    assert (len(split.train), len(split.holdout), split.repeats) == (85, 5, 10)
    assert not texts(split.dev) & texts([*split.train, *split.holdout])


def test_the_order_of_the_file_does_not_change_the_holdout():
    assert split_rows(rows(50), [], None, 3).holdout == split_rows(rows(50)[::-1], [], None, 3).holdout
