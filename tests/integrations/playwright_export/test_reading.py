from tests.support.shell import FLOW


def test_a_script_reads_a_table_whole_or_fails(inline, site):
    whole = """<table><tr><th>Site<th>Paid<th>Paid<tr><td rowspan=2 style=text-transform:uppercase>Ulm<td>1<td><img alt=Yes>
        <tr><td>2<td>No</table>"""
    site.serve({"/": whole, "/paged": lambda request: site.told.append(request.query["read"]) or f"{whole}<p>1-2 of 9"})
    check = '<if test="{{ t | length == 2 }}"><goto url="/paged?read={{ t[1].Site }},{{ t[0][\'Paid 2\'] }}"/></if>'
    inline.write(site.url, f'<get what="table" css="table" into="t"/>{check}<get what="table" css="table" into="u"/>')
    inline.refrain("export", FLOW, "--out", "job.py")
    ran = inline.python("job.py")
    assert "shows 2 of 9 rows" in ran.said and site.told == ["Ulm,Yes"], ran.said
