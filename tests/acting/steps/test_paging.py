"""A paged table is read to its end, or the step fails."""

from tests.support.site import Answer

ALL = [{"Id": f"{page}{row}"} for page in (1, 2, 3) for row in "ab"]


def rows(page):
    return f"<table id=t><tr><th>Id<tr><td>{page}a<tr><td>{page}b</table>"


def numbered(page):
    return "<p>" + " ".join(f"<b>{n}</b>" if n == page else f"<a href=/{n}>{n}</a>" for n in (1, 2, 3))


def test_the_callers_selector_turns_every_page(inline, site):
    site.serve({f"/{n}": rows(n) + numbered(n) for n in (1, 2, 3)})
    flow = inline.record(f"{site.url}/1", ("get", "table", "#t", "--next", "p > b + a", "--into", "rows"))
    assert "b + a" in flow
    assert inline.replay("--json").data["outputs"]["rows"] == ALL


def test_a_failure_is_not_the_last_page(inline, site):
    first = rows(1) + "<a id=next href=/2>More of it</a>"
    failures = {
        "Page 2 of the table failed to load": (first, Answer(rows(2), 500)),
        "HTTP 404": (first, Answer(rows(2), 404)),
        "Datenbank gesperrt": (first, rows(2) + "<p class=error>Datenbank gesperrt"),
        "could not be read": (first, "<input type=password>"),
        "read before": (first, first),
        "has no rows": (first, "<table id=t><tr><th>Id</table>"),
        "3–4 von 6": (first, rows(2) + "<p>3–4 von 6"),
        "matches nothing, but the page has a link to page 2": (rows(1) + numbered(1), ""),
    }
    inline.open(site.url)
    for cause, (one, two) in failures.items():
        site.serve({"/": one, "/2": two})
        inline.browser("goto", site.url)
        assert cause in inline.fails("get", "table", "#t", "--next", "#next", "--timeout", "1s")["message"]


def test_load_more_gives_each_row_once(inline, site):
    site.serve("""<table id=t><thead><tr><th>Id<th>Age<tbody id=b></table><button id=more>Load more</button><script>let n = 0;
        (more.onclick = () => { if (++n > 3) return more.remove();
          b.innerHTML = [1, 2, 3].slice(0, n).map(p => `<tr><td>${p}a<td>${n} min<tr><td>${p}b<td>${n} min`).join('') })()</script>""")
    inline.open(site.url)
    read = inline.browser("get", "table", "#t", "--next", "#more", "--json").data["value"]
    assert [{"Id": row["Id"]} for row in read] == ALL


def test_without_next_only_a_table_that_was_recorded_in_part_is_read_in_part(inline, site):
    paged = rows(1) + "<p>1-2 of 6" + numbered(1)
    site.serve(paged)
    inline.record(site.url, ("get", "table", "#t", "--into", "rows"))
    assert inline.replay("--json").data["outputs"]["rows"] == ALL[:2]
    site.serve(rows(1))
    inline.record(site.url, ("get", "table", "#t", "--into", "rows"))
    site.serve(rows(1) + numbered(1))
    assert "a link to page 2" in inline.replay_fails().error["message"]
    site.serve(paged)
    inline.write(site.url, '<get what="table" css="#t" into="rows"/>')
    assert "1-2 of 6" in inline.replay_fails().error["message"]


def test_a_flow_may_turn_the_pages_itself(inline, site):
    site.serve({"/": rows(1) + "<p>1-2 of 4 <a href=/2>Next</a>", "/2": ""})
    inline.write(
        site.url, '<while text="Next" max="3"><get what="table" css="#t" into="rows"/><click name="Next"/></while>'
    )
    assert "1b" in str(inline.replay("--json").data["outputs"]["rows"])


def test_cards_keep_the_columns_that_they_were_recorded_with(inline, site):
    def cards(*parts):
        return "<div id=t>" + "".join(f"<article><h3>Nut</h3>{each}<p class=stock>Few</p></article>" for each in parts)

    price, badge = "<p class=price>2.10</p>", "<p class=badge>Sale</p>"
    site.serve(cards(price, price))
    inline.record(site.url, ("get", "table", "#t", "--into", "rows"))
    site.serve(cards(badge + price, badge))
    read = inline.replay("--json").data["outputs"]["rows"]
    assert [list(row.values()) for row in read] == [["Nut", "2.10", "Few", "Sale"], ["Nut", "", "Few", "Sale"]]


def test_a_replay_is_held_to_the_total_and_the_columns_of_its_recording(inline, site):
    def page(total, *columns):
        head, row = ("".join(f"<{tag}>{name}" for name in columns) for tag in ("th", "td"))
        return f"<p>{total} results<div><table id=t aria-colcount=3><tr>{head}<tr>{row}<tr>{row}</table></div>"

    site.serve(page(2, "Id", "Name"))
    inline.record(site.url, ("get", "table", "#t", "--into", "rows"))
    site.serve(page(240, "Id", "Name"))
    assert '"240 results"' in inline.replay_fails().error["message"]
    site.serve(page(2, "Id"))
    assert 'The column "Name"' in inline.replay_fails().error["message"]
    site.serve("<div><table id=t><tr><td>1<td>Ann</table></div>")
    assert "has no headers" in inline.replay_fails().error["message"]
    site.serve("<p>0 results<div><table id=t><tr><td>No data</table></div>")
    assert inline.replay("--json").data["outputs"]["rows"] == []
