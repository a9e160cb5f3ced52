"""The areas of an image map are links like any other."""

PAGE = """<img usemap=#regions width=300 height=2000 alt=Regions
  src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
<map name=regions onclick="tell(event.target.alt); return false">
<area alt=Capital href=# shape=circle coords=150,50,40> <area alt=North href=# coords=100,0,200,100>
<area alt=Coast href=# shape=poly coords="0,1800 300,1800 300,1820 20,1820 20,1980 0,1980"></map>
<map name=unused><area alt=Nowhere href=# coords=0,0,9,9></map>"""


def test_an_area_is_listed_and_clicked_inside_its_own_shape(inline, site):
    site.serve(PAGE)
    shown = inline.open(site.url, "--allow-irreversible", region="North").out
    assert '"Coast"' in shown and "Nowhere" not in shown
    inline.browser("click", "text=North")
    inline.browser("click", 'role=link[name="Capital"]')
    inline.close()
    inline.replay(region="Coast")
    assert site.told == ["North", "Capital", "Coast", "Capital"]
