"""What a page copies can be pasted and read, and never reaches another row."""

FORM = "<label>Key <input id=key></label><button id=save onclick='tell(key.value); key.value = \"\"'>Save</button>"
WAYS = {
    "script": "navigator.clipboard.writeText('by script')",
    "item": "navigator.clipboard.write([new ClipboardItem({'text/plain': Promise.resolve(new Blob(['by item'], {type: 'text/plain'}))})])",
    "field": "source.select(); document.execCommand('copy')",
    "listener": "this.ownerDocument.addEventListener('copy', mine, {once: true}); source.select(); document.execCommand('copy')",
    "selection": "getSelection().selectAllChildren(styled); document.execCommand('copy')",
}
PAGE = (
    FORM
    + "".join(f'<button id={way} onclick="{script}">Copy by {way}</button>' for way, script in WAYS.items())
    + """<textarea id=source>by\nfield</textarea><p id=styled style="text-transform: uppercase">by selection</p>
    <button id=fetch onclick="navigator.clipboard.readText().then(tell)">Paste</button>
    <script>function mine(event) {
      event.clipboardData.setData('text', 'by listener'); event.preventDefault(); event.stopPropagation()
    }</script>"""
)
PASTE = '<press css="#key" key="Control+v"/><click css="#save"/>'


def test_each_way_to_copy_is_pasted_and_read(inline, site):
    site.serve(PAGE)
    inline.open(site.url)
    inline.browser("click", "#key")
    for words in (("press", "Control+v"), ("clipboard",)):
        assert "no text has been copied" in inline.fails(*words, "--timeout", "50ms")["message"]
    inline.browser("click", "#script")
    assert inline.browser("clipboard", "--into", "copied").out == "by script\n"
    assert '<clipboard into="copied"/>' in inline.close()

    steps = "".join(f'<click css="#{way}"/>{PASTE}' for way in WAYS)
    steps += '<clipboard into="last"/><clipboard value="put there"/><click css="#fetch"/>'
    inline.write(site.url, steps)
    assert inline.replay("--json").data["outputs"] == {"last": "by selection"}
    assert site.told == [*(f"by {way}" for way in WAYS), "put there"]


def test_a_row_pastes_only_what_it_has_copied_itself(inline, site):
    """The two workers both copy before either pastes. The third row's button copies nothing."""
    waits = """<script>setInterval(async () => {
      if ((await (await fetch('/copies')).text()).endsWith('2')) document.body.append('Both have copied. ')
    }, 50)</script>"""

    def page(request):
        who = request.query["who"]
        copy = "" if who == "Nil" else "source.select(); document.execCommand('copy'); tell('copied')"
        return f'{FORM}<input id=source value={who}><button id=copy onclick="{copy}">Copy</button>{waits}'

    site.serve({"/": page, "/copies": lambda _: str(site.told.count("copied"))})
    inline.put("rows.csv", "who\nAda\nKay\nNil\n")
    steps = '<click css="#copy"/><expect text="Both have copied"/>' + PASTE.replace("/>", ' timeout="300ms"/>', 1)
    inline.write(site.url + "/?who={{ who }}", steps, '<param name="who"/>')
    rows = inline.replay("--rows", "rows.csv", "--workers", "2", "--json", ok=False).data["rows"]
    assert sorted(text for text in site.told if text != "copied") == ["Ada", "Kay"]
    assert "no text has been copied" in rows[2]["why"]


def test_a_bare_clipboard_is_the_applications_in_a_flow_that_has_one(cli):
    cli.write(
        "http://shop.example/", '<open command="mousepad"/><clipboard into="a"/><clipboard into="b" on="browser"/>'
    )
    shown = cli.refrain("show", "flow.xml").out
    assert "as a (desktop)" in shown and "as b (browser)" in shown
