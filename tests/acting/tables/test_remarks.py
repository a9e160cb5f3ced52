import pytest

from refrain.acting.tables.pages import Pages
from refrain.acting.tables.remarks import folded_in, with_remarks
from refrain.surfaces.table import Remark, Table


def page(written):
    """Digits are records. A remark begins with its look: # and = are bold, - is plain. A closing + can unfold."""
    rows, remarks = [], []
    for item in written.split():
        if item.isdigit():
            rows.append((item,))
        else:
            text = item[1:].rstrip("+").replace("_", " ")
            remarks.append(Remark(text, len(rows), item[0], is_bold=item[0] != "-", is_folded=item.endswith("+")))
    return Table(("Id",), tuple(rows), remarks=tuple(remarks))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("-a 1 2 -b 3", "Id,group 1,a 2,a 3,b"),
        ("#a 1 | 2 #b | 3", "Id,group 1,a 2,a 3,b"),
        ("1 #b 2", "Id,group 1, 2,b"),
        ("#empty #b 1", "Id,group 1,b"),
        ("#a =x 1 =y 2 #b 3", "Id,group,group 2 1,a,x 2,a,y 3,b,"),
        ("1 -late 2 3 -lost", "Id,details 1,late 2, 3,lost"),
        ("#a 1 =sum #b 2 =sum", "Id,group,details 1,a,sum 2,b,sum"),
        ("1 2 -more | 3 -end", "Id 1 2 3"),
        ("-1_2_3 1 2 -1_2_3", "Id 1 2"),
        ("-nothing", "Id"),
    ],
)
def test_a_row_across_the_table_goes_to_the_records_that_it_is_about(written, expected):
    pages = tuple(map(page, written.split("|")))
    table = with_remarks(Pages(pages).joined(), pages)
    assert " ".join(",".join(row) for row in (table.columns, *table.rows)) == expected


@pytest.mark.parametrize(
    ("written", "folded"),
    [
        ("#a+ #b+", "a"),
        ("#a+ 1 #b+", "b"),
        ("#a+ =x+ 1 =y+ #b+ 2", "y"),
        ("#a+ | 1", ""),
        ("#a #b 1", ""),
        ("1 -more+", ""),
    ],
)
def test_a_group_is_folded_if_it_can_unfold_and_has_no_rows(written, folded):
    assert folded_in([page(each) for each in written.split("|")]) == folded
