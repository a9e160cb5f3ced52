"""`upload` on something that has no file input."""

PAGE = """<style>div { height: 60px }</style>
<div id=zone>Drop receipts here</div> <div id=plain>Terms</div> <div id=both>Drop or click</div>
<div id=around><button>Attach</button></div> <input id=hidden type=file hidden onchange="tell('chosen')">
<script>
ondragover = ondrop = event => event.preventDefault();
zone.ondrop = both.ondrop = around.ondrop = async ({dataTransfer}) =>
  tell((await Promise.all([...dataTransfer.files].map(async file => `${file.name}=${await file.text()}`))).join());
both.onclick = () => setTimeout(() => document.querySelector('input').click(), 100);
</script>"""


def test_files_are_dropped_only_where_no_chooser_opens_and_a_script_takes_them(inline, site):
    site.serve(PAGE)
    inline.put("a.txt", "1")
    inline.put("b.txt", "2")
    inline.open(site.url, "--allow-irreversible")
    inline.browser("upload", "#zone", "a.txt", "b.txt")
    inline.browser("upload", "#both", "a.txt")
    assert "nothing took a drop" in inline.fails("upload", "#plain", "a.txt", "--timeout", "300ms")["message"]
    assert "no file chooser." in inline.fails("upload", "text=Attach", "a.txt", "--timeout", "300ms")["message"]
    assert site.told == ["a.txt=1,b.txt=2", "chosen"]


def test_an_upload_waits_for_a_page_that_works_on_the_file_before_it_sends_it(inline, site):
    site.serve("""<input id=file type=file><p id=state></p><script>file.onchange = async () => {
        for (let frame = 0; frame < 20; frame++) state.textContent = await new Promise(requestAnimationFrame);
        tell(await file.files[0].text());
    }</script>""")
    inline.put("a.txt", "1")
    inline.write(site.url, '<upload css="#file" file="a.txt"/>')
    inline.replay()
    assert site.told == ["1"]
