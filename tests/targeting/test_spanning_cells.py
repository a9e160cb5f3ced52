"""A cell that spans rows, or is pinned beside one, says whose row it is."""

from tests.support.scenario import Scenario, button


def plans(*customers):
    return "<table><tr><th>Customer<th>Plan<th>Action" + "".join(
        f"<tr><td rowspan=2>{who}<td>Basic<td>{button('Renew', f'{who} basic')}"
        f"<tr><td>Extra<td>{button('Renew', f'{who} extra', f'id={who}')}"
        for who in customers
    )


def pinned(*customers):
    def part(cell):
        rows = (
            f"<div role=row aria-rowindex={n} style=height:30px>{cell(who)}</div>" for n, who in enumerate(customers, 1)
        )
        return f"<div>{''.join(rows)}</div>"

    names = part(lambda who: f"<span role=gridcell aria-colindex=1>{who}</span>")
    buttons = part(lambda who: f"<span role=gridcell aria-colindex=2>{button('Renew', who, f'id={who}')}</span>")
    return f"<div role=grid style=display:flex>{names}{buttons}</div>"


RENEW, OTHER = [("click", "#Ames")], {"customer": ("Ames", "Boyd")}


def test_a_parameter_in_a_spanning_cell_chooses_the_row(inline, site):
    Scenario(plans("Ames", "Boyd"), RENEW, ["Boyd extra"], values=OTHER).check(inline, site)


def test_the_same_row_of_another_group_is_not_taken(inline, site):
    Scenario(plans("Ames"), RENEW, [], later=plans("Boyd"), stops="Ames", at_first_target=True).check(inline, site)


def test_a_parameter_in_a_pinned_column_chooses_the_row(inline, site):
    Scenario(pinned("Ames", "Boyd"), RENEW, ["Boyd"], values=OTHER).check(inline, site)
