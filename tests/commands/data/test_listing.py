"""The listing of a table's traits."""

from tests.formats.inputs import write
from ursprache.commands.data.command import sources


def test_a_constant_column_is_counted_and_one_with_too_many_values_says_so():
    rows = "".join(f"l{number},{'?' if number < 5 else 1},{number}\n" for number in range(70))
    table = sources(write("table.csv", "language,vowels,speakers\n" + rows)).set_index("trait")
    assert table.loc["vowels", ["languages", "states"]].tolist() == [65, {"1": 65}]
    assert table["languages"].isna().tolist() == [False, True]
    assert "70 states" in table.loc["speakers", "note"]
