"""`pdf` as a step of a flow."""

import re
import zlib

import pytest


def drawn(path):
    """What the PDF's pages draw, without its dates."""
    streams = re.findall(rb"stream\n(x.*?)\nendstream", path.read_bytes(), re.DOTALL)
    return [zlib.decompress(each) for each in streams]


def test_a_page_is_printed_for_each_value_with_secrets_hidden(inline, site):
    site.serve("""<style>@media screen { #paper { display: none } }</style><h1>Receipt</h1><p id=paper></p>
        <a href=/>Again</a> <label>Code <input oninput="paper.textContent = document.title = value;
        document.links[0].href = '/?' + value"></label>""")
    inline.env["REFRAIN_SECRET_CODE"] = "canary-one"
    inline.open(site.url, "--secret", "code", order="A-1042")
    inline.browser("fill", "label=Code", "{{ code }}")
    assert "out/A-1042.pdf" in inline.browser("pdf", "out/A-1042.pdf", "--paper", "Letter", "--landscape").out
    assert '<pdf path="out/{{ order }}.pdf" paper="letter" landscape="true"/>' in inline.close()

    inline.env["REFRAIN_SECRET_CODE"] = "sparrow-22"
    first, second = inline.folder / "out/A-1042.pdf", inline.folder / "out/.._B.pdf"
    assert inline.replay("--json", order="../B").data["files"] == [str(second)]
    assert b"/MediaBox [0 0 792 612]" in second.read_bytes() and b"sparrow" not in second.read_bytes()
    assert drawn(first) and drawn(first) == drawn(second)


@pytest.mark.parametrize(("path", "said"), [("page.png", "End it in .pdf"), ("page.pdf", "would replace the file")])
def test_a_path_that_will_not_do_is_refused_before_the_first_row(cli, path, said):
    cli.write("http://shop.example/?{{ who }}", f'<pdf path="{path}"/>', '<param name="who"/>')
    cli.put("rows.csv", "who\nAda\nKay\n")
    assert said in cli.replay("--rows", "rows.csv", ok=False).said
