import contextlib
import random
from datetime import datetime

import numpy as np
import pytest
from scipy.io import arff

from pydt.data.prediction import read_for_prediction
from pydt.data.report import describe_table
from pydt.data.training import read_training
from pydt.errors import DataError, PydtError

SAMPLE = r"""% a comment
@RELATION 'the sample'

@attribute 'the sky' {sunny, 'light rain', '?', "it's", 'a\'b,c', never} % another
@attribute size REAL
@attribute seen date "yyyy-MM-dd'T'HH:mm"
@attribute remark string
@attribute class{yes,no}
@data
sunny,1.5,2024-01-02T03:04,'a, b',no
'light rain' , ? , ? , ? , yes, {2.5}
'?',007,?,'?',yes % the end of a row
'a\'b,c',-1e2,?,x,no
{0 "it's", 2 ?, 3 x}
"""


def test_declared_values_are_read_verbatim(write_file, decode_table):
    table = read_training(write_file(SAMPLE, "sample.txt"))
    assert decode_table(table) == {
        "the sky": ["sunny", "light rain", "?", "a'b,c", "it's"],
        "size": [1.5, None, 7, -100, 0],
        "seen": [datetime(2024, 1, 2, 3, 4), None, None, None, None],
        "remark": ["a, b", None, "?", "x", "x"],
        "class": ["no", "yes", "yes", "no", "yes"],
    }
    assert table.features.columns[0].attribute.values[-1] == "never"
    assert table.target.attribute.values == ("yes", "no")
    assert table.weights * 1.3 == pytest.approx([1, 2.5, 1, 1, 1])  # scaled to a mean of 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sunny,1.5", "hail,1.5", "line 10, column 'the sky': 'hail' is not among"),
        ("007", "seven", "line 12, column 'size': 'seven' is not a number"),
        ("sunny,1.5,", "sunny,,", "line 10: the row has 4 values, but the header declares 5"),
        ("'a, b'", "'a, b", "line 10: a quote is never closed"),
        ("3 x}", "9 x}", "line 14: '9' is not the index"),
        ("size REAL", "size relational", "line 5: relational attributes"),
        ("{yes,no}", "{yes,yes}", "declares a value twice"),
        ("@data\n", "", "line 9: expected @attribute"),
    ],
)
def test_invalid_file_error_names_the_line(old, new, message, write_file):
    with pytest.raises(DataError, match=message):
        read_training(write_file(SAMPLE.replace(old, new), "sample.arff"))


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("yyyy-MM-dd HH:mm:ss.S", "2020-01-01 10:00:00.5", datetime(2020, 1, 1, 10, 0, 0, 5000)),
        (
            "yyyy-MM-dd HH:mm:ss.SSS",
            "2020-01-01 10:00:00.250",
            datetime(2020, 1, 1, 10, 0, 0, 250_000),
        ),
        ("EEE MMM dd HH:mm:ss z yyyy", "Wed Jan 01 10:00:00 UTC 2020", datetime(2020, 1, 1, 10)),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Wed Jan 01 10:00:00 PST 2020", datetime(2020, 1, 1, 18)),
        ("yyyy-MM-dd HH:mm z", "2020-01-01 10:00 GMT+01:00", datetime(2020, 1, 1, 9)),
        ("yyyy-MM-dd'T'HH:mmX", "2020-01-01T10:00-02", datetime(2020, 1, 1, 12)),
        ("d MMMMM y h:m a", "2 March 2020 3:04 PM", datetime(2020, 3, 2, 15, 4)),
        ("yyyy-MM-dd HH:mm:ss,S", "2020-01-01 10:00:00,5", datetime(2020, 1, 1, 10, 0, 0, 5000)),
        ("yyyyDDD", "2020060", datetime(2020, 2, 29)),
    ],
)
def test_date_patterns_follow_simple_date_format(pattern, text, expected, write_file, decode_table):
    header = f'@relation r\n@attribute d date "{pattern}"\n@attribute y {{a}} {{0.5}}\n@data\n'
    (actual,) = decode_table(read_training(write_file(f'{header}"{text}",a\n')))["d"]
    assert str(expected).startswith(str(actual))


def test_unsupported_date_pattern_letter_is_named(write_file):
    with pytest.raises(DataError, match="line 6: the date pattern letter 'w'"):
        read_training(write_file(SAMPLE.replace("HH:mm", "ww"), "sample.arff"))


def test_weight_column_multiplies_row_weights(write_file):
    header = "@relation r\n@attribute w real\n@attribute x real\n@attribute y {a,b}\n@data\n"
    table = read_training(write_file(header + "2,1,a,{3}\n5,2,b\n"), weight="w")
    assert table.weights.tolist() == [6, 5]


@pytest.mark.parametrize("name", ["iris", "labor", "credit-a", "hepatitis"])
def test_reference_files_match_scipy(name, shared, decode_table):
    path = shared / "reference" / "data" / f"{name}.arff"
    rows, _ = arff.loadarff(path)
    for column, cells in zip(
        rows.dtype.names, decode_table(read_training(path)).values(), strict=True
    ):
        if rows[column].dtype.kind == "f":
            np.testing.assert_array_equal(np.array(cells, float), rows[column])
        else:
            assert [cell or "?" for cell in cells] == [cell.decode() for cell in rows[column]]


def test_corrupted_files_raise_only_pydt_errors(write_file):
    rng = random.Random(1)
    for _ in range(400):
        text = list(SAMPLE)
        for _ in range(rng.randint(1, 3)):
            index = rng.randrange(len(text))
            text[index : index + rng.randint(0, 3)] = rng.choice(
                ["", *"{}'\",%\\?\n 0é\0", "1e999"]
            )
        path = write_file("".join(text), "corrupted.arff")
        with contextlib.suppress(PydtError):
            table = read_training(path)
            assert describe_table(table)
            attributes = [column.attribute for column in table.features.columns]
            assert read_for_prediction(path, attributes).row_count >= table.features.row_count
