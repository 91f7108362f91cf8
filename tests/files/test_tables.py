from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rkhs_ref import InputError
from rkhs_ref.formats.tables.matrices import read_matrix, read_vector
from rkhs_ref.formats.tables.scaling import standardized
from rkhs_ref.formats.tables.sheets import Dialect
from rkhs_ref.formats.tables.tables import read_table
from rkhs_ref.formats.tables.totals import without_totals

CLEAN = "dose,age,rating\n0.5,31,1\n-1.25,45,2\n1200.75,28,0\n"
VALUES = [[0.5, 31, 1], [-1.25, 45, 2], [1200.75, 28, 0]]
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "   dose  age  rating\n    0.5   31    1\n  -1.25   45    2\n1200.75   28    0\n",
    "padded": CLEAN.replace(",", ", "),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n") + ",,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "title": "Trial 7, rating by dose\n\n" + CLEAN,
    "padded title": "rating,,\n" + CLEAN,
    "title over spaces": "The rating of each dose in the trial\n" + CLEAN.replace(",", " "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "minus sign": CLEAN.replace("-", "−"),
    "savetxt": "# " + CLEAN,
    "savetxt with spaces": "# " + CLEAN.replace(",", " "),
    "title over decimal commas": "Trial 7, May\n" + CLEAN.replace(",", "; ").replace(".", ","),
    "grouped by commas": CLEAN.replace("1200.75", '"1,200.75"'),
    "grouped by points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "grouped by spaces": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1\u202f200"),
    "grouped by apostrophes": CLEAN.replace("1200", "1'200"),
    "capitals": CLEAN.upper(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def read_all(path):
    table = read_table(path, "rating")
    return table.values(table.names).tolist()


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_clean_result(saved, form):
    path = saved(SAVED_AS[form])
    assert read_all(path) == VALUES
    assert read_table(path, "rating").values(["Rating"]).tolist() == [[1], [2], [0]]
    assert read_matrix(path).values.tolist() == VALUES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("45", ""), "row 3, column 'age' is empty"),
        (CLEAN.replace("0.5", "n/a"), "row 2, column 'dose' is 'n/a'"),
        (CLEAN.replace("31", "NaN"), "row 2, column 'age' is 'NaN'"),
        (CLEAN.replace("31", "1e999"), "row 2, column 'age' is 1e999, but must be within"),
        (CLEAN.replace("1200.75", '"12,00.75"'), "row 4, column 'dose' is '12,00.75'"),
        (CLEAN.replace("31", "3_1"), "row 2, column 'age' is '3_1'"),
        (CLEAN.replace("31", "1/2"), "row 2, column 'age' is '1/2'"),
        (CLEAN.replace(",2\n", "\n"), "row 3 has 2 cells.*column 'rating' or one before it"),
        ('x,rating,note\n1,2,"odd\n3,4,ok\n5,6,ok\n', "row 2 opens a quotation mark"),
        ('x,note,rating\n1,",2\n3,",4\n5,ok,6\n', "row 2 opens a quotation mark"),
        (CLEAN.replace("28", "é").encode("cp1252"), "is not UTF-8 text.*--encoding windows-1252"),
        (CLEAN.replace("1200", "1,200"), "row 4 has 4 cells, but the header in row 1 has 3"),
        (CLEAN + "total,104,3\n", "row 5, column 'dose' is 'total'"),
        (CLEAN.replace("\n", "\nmg,years,stars\n", 1), "row 2, column 'dose' is 'mg'"),
        (CLEAN.replace("dose", "age"), "names the column 'age' twice"),
        (CLEAN.replace("rating", "stars"), r"no column 'rating'; row 1 names \['dose', 'age'"),
        (CLEAN.split("\n", 1)[1], "has no header"),
        ("dose,rating\n", "no rows below its header"),
        ("\n,,\n", "is empty"),
        ("x\trating\n1,200\t1\n5\t2\n", "'1,200', where the comma may mark decimals or thousands"),
        ("x;rating\n1.200;1\n950;2\n", "'1.200', where the point may mark decimals or thousands"),
        ("x;rating\n1.25;1\n0,5;2\n", "mixes decimal commas and decimal points"),
        (CLEAN.encode("utf-16"), "--encoding utf-16"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16"),
    ],
)
def test_an_unclear_file_gets_a_message_that_names_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_all(saved(content))


def test_a_name_that_fits_two_columns_is_refused(saved):
    with pytest.raises(InputError, match="several columns called 'rating'"):
        read_table(saved("x,Rating,RATING\n1,2,3\n"), "rating").find("rating")


def test_a_column_that_is_not_used_may_hold_text(saved):
    table = read_table(saved('name,rating\n"Smith, J",1\nLee,2\n'), "rating")
    assert table.values(["rating"]).tolist() == [[1], [2]]


def test_a_title_is_reported(saved):
    assert "rows [1] was" in read_table(saved("Trial\n\n" + CLEAN), "rating").notes[0]
    assert "rows [1, 3] was" in read_matrix(saved("Trial\n\n" + CLEAN)).notes[0]


def test_a_second_header_does_not_turn_the_rows_above_it_into_a_title(saved):
    with pytest.raises(InputError, match="row 3, column 'rating' is 'rating'"):
        read_table(saved("name,rating\nLee,1\n" * 2), "rating").values(["rating"])


def test_a_missing_cell_does_not_shift_the_others_into_an_unused_column(saved):
    with pytest.raises(InputError, match="row 3 has 2 cells"):
        read_table(saved("x rating age\n1 2 30\n2 40 \n3 4 50\n5 6 70\n"), "rating")


def test_a_quoted_cell_may_span_lines(saved):
    table = read_table(saved('x,rating,note\n1,2,"dry,\nsharp"\n3,4,\n5,6,a\n7,8,b\n'), "rating")
    assert (table.lines, table.cells("note")[0]) == ([2, 4, 5, 6], "dry,\nsharp")


def test_a_single_column_takes_a_delimiter_and_reports_empty_rows(saved):
    table = read_table(saved("body mass\n1,5\n\n2,25\n"), "Body  Mass", Dialect(";"))
    assert table.values(["body mass"]).tolist() == [[1.5], [2.25]]
    assert "1 empty rows" in table.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        ",0,1\n0,2,1\n1,1,3\n",
        '"","V1","V2"\n"1",2,1\n"2",1,3\n',
        '"V1" "V2"\n"1" 2 1\n"2" 1 3\n',
        '"","1","2"\n"1",2,1\n"2",1,3\n',
        '"1" "2"\n"1" 2 1\n"2" 1 3\n',
        "0,1\n2,1\n1,3\n",
        ";a;b\na;2;1\nb;1;3\n",
    ],
)
def test_a_matrix_saved_from_a_data_frame_loses_its_labels_and_says_so(saved, text):
    matrix = read_matrix(saved(text))
    assert (matrix.values.tolist(), bool(matrix.notes)) == ([[2, 1], [1, 3]], True)


@pytest.mark.parametrize("text", [",0\n0,1\n", ",1,2\n1,5,0\n2,0,5\n", ",,1\n0,1,0\n1,0,1\n"])
def test_a_missing_corner_is_not_taken_for_labels(saved, text):
    with pytest.raises(InputError, match="row 1, column 1 is empty"):
        read_matrix(saved(text))


def test_npy_columns_are_numbered_and_objects_are_never_unpickled(tmp_path):
    np.save(tmp_path / "data.npy", np.float32(VALUES))
    assert read_table(tmp_path / "data.npy", "2").values(["2", "0"])[0].tolist() == [1, 0.5]
    np.save(tmp_path / "objects.npy", np.array([[Fraction(1)]]), allow_pickle=True)
    (tmp_path / "cut.npy").write_bytes((tmp_path / "data.npy").read_bytes()[:-4])
    (tmp_path / "text.npy").write_text(CLEAN)
    for name in ("objects.npy", "cut.npy", "text.npy"):
        with pytest.raises(InputError, match=r"is not a \.npy file of plain numbers"):
            read_matrix(tmp_path / name)


def test_matrices_keep_integers_and_fractions_exact(saved):
    path = saved(f"1/3 {10**30 + 1}\n0.1 2\n")
    assert read_matrix(path).values.tolist() == [[Fraction(1, 3), 10**30 + 1], [0.1, 2]]
    assert read_matrix(path, as_written=True).values[1, 0] == Fraction(1, 10)


def test_a_vector_is_a_row_or_a_column(saved):
    for text in ("1.5,2,3\n", "coef\n1.5\n2\n3\n"):
        assert read_vector(saved(text)).values.tolist() == [1.5, 2, 3]
    with pytest.raises(InputError, match="row 2, column 1 is 'NaN'"):
        read_vector(saved("coef\nNaN\n1\n2\n"))
    with pytest.raises(InputError, match="one column or one row"):
        read_vector(saved("1,5\n2,5\n"))


@pytest.mark.parametrize("pattern", ["%.6f", "%.6g", "%.5e"])
def test_print_error_bounds_the_rounding_of_printed_digits(tmp_path, pattern):
    matrix = np.exp(-np.abs(np.subtract.outer(*[np.arange(8) * 1.7] * 2)))
    np.savetxt(tmp_path / "K.txt", matrix, pattern)
    read = read_matrix(tmp_path / "K.txt")
    assert np.abs(read.values - matrix).sum(axis=1).max() <= read.print_error() < 1e-5


@given(st.text('01.,;\t "\n\r-e/yé', max_size=40))
def test_any_text_gives_numbers_or_a_clear_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_text(text, encoding="utf-8")
    for read in (lambda: read_table(path, "y").values(["y"]), lambda: read_matrix(path).values):
        try:
            assert read().size
        except InputError as error:
            assert "fuzz.csv" in str(error)  # noqa: PT017 - either outcome is right


def test_standardizing():
    values = np.array([[1, 0.1, 1e300], [3, 0.1, -1e300], [9, 0.1, 0]])
    assert standardized(values, np.array([1.0, 1, 0])).tolist() == [
        [-1, 0, 1],
        [1, 0, -1],
        [7, 0, 0],
    ]


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "utf-16-be"])
def test_another_encoding_is_read_when_it_is_named(saved, encoding):
    path = saved(CLEAN.replace("age", "âge").encode(encoding))
    table = read_table(path, "âge", Dialect(encoding=encoding))
    assert table.values(table.names).tolist() == VALUES


@pytest.mark.parametrize(("mark", "value"), [(".", 1200), (",", 1.2)])
def test_a_stated_decimal_mark_settles_a_doubt(saved, mark, value):
    table = read_table(saved("x\ty\n1,200\t1\n"), "x", Dialect(decimal_mark=mark))
    assert table.values(["x"]).item() == value


@pytest.mark.parametrize(
    "text",
    [
        '"","x","y"\n"7",1,2\n"3",2,5\n',
        '"","x","y"\n"7",1,2\n"7.1",2,5\n',
        '"x" "y"\n"7" 1 2\n"3" 2 5\n',
        '"x";"y"\n"Fiat 128";1;2\n"Honda Civic";2;5\n',
        '"x" "y"\n"a \\"b\\" c" 1 2\n"d" 2 5\n',
        "x\ty\n3\t1\t2\n7\t2\t5\n",
    ],
)
def test_row_names_as_r_writes_them(saved, text):
    table = read_table(saved(text), "y")
    assert (table.has_row_names, table.values(["x", "y"]).tolist()) == (True, [[1, 2], [2, 5]])


@pytest.mark.parametrize("text", ["x,y\n1,5,3\n2,5,4\n", "x\ty\n0.5\t1\t2\n0.7\t2\t5\n"])
def test_a_short_header_over_measurements_is_refused(saved, text):
    with pytest.raises(InputError, match="has 3 cells, but the header in row 1 has 2"):
        read_table(saved(text), "y")


def test_a_matrix_with_its_rows_in_another_order_is_refused(saved):
    with pytest.raises(InputError, match="both in one order"):
        read_matrix(saved(",a,b\nb,1,3\na,2,1\n"))


ITEMS = "a,1.5,3\nb,2.5,4\nc,0.5,2\nd,4.0,6\n"


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        (ITEMS + "合計,8.5,15\n", [6]),
        (ITEMS + "Summe,,15\n", [6]),
        (ITEMS + ",8.4,15\n", [6]),
        ("All,8.5,15\n" + ITEMS, [2]),
        ((ITEMS + "Part,8.5,15\n") * 2 + "Total,17,30\n", [6, 11, 12]),
        (ITEMS * 2 + "Total,2.1,30\n", [10]),
        (ITEMS + "e,2.1,30\n" + ITEMS, []),
        (ITEMS + "e,8.5,7\n", []),
        ("a,1,2\nb,2,4\nc,3,6\n", []),
        ("a,0,0\nb,1,2\nc,2,4\nd,3,6\n", []),
        ("a,1,0\nb,0,1\nc,0,0\nd,1,1\n", []),
    ],
)
def test_totals_are_known_by_their_sums(saved, rows, totals):
    table = read_table(saved("item,x,y\n" + rows), "y")
    assert sorted({*table.lines} - {*without_totals(table).lines}) == totals
