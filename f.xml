<flow format="1" name="f">
  <open url="http://127.0.0.1:37501"/>
  <fill role="textbox" name="Note" value="b" seen="s1"/>
  <click role="button" name="Save" effect="write" seen="s2">
    <expect request="POST /told" status="2xx"/>
  </click>
  <click role="button" name="Save" effect="write" seen="s3">
    <expect request="POST /told" status="2xx"/>
  </click>
  <evidence>
    <seen id="s1" of="86d93ffc" tag="input" html-id="note" type="text" path="label/input" box="43 80 177 21" peers="Save"/>
    <seen id="s2" of="306c0475" tag="button" path="button" box="220 80 46 21" peers="Note" traits="wired"/>
    <seen id="s3" of="306c0475" tag="button" path="button" box="220 80 46 21" peers="Note" traits="wired"/>
  </evidence>
  <seal digest="sha256:1dc17d2170967b2e39c47794745c5e071cf675b45e96dbd4a84e7cfc9a75cfae"/>
</flow>
