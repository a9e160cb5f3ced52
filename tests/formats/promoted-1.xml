<flow format="1" folder="../.."><param name="note" example="First"/><secret name="password"/>
<open url="http://127.0.0.1:45293"/>
<setup><fill name="User" value="ops"/><fill name="Password" value="{{ password }}"/>
<click role="button" name="Sign in"><expect heading="Notes"/></click></setup>
<fill name="Note" value="{{ note }}"/>
<click name="Save" effect="irreversible"><expect text="Saved {{ note }}"/></click>
<get role="status" into="receipt"/>
<seal digest="sha256:262dc8651560b508f393ff5c448787389dd8ef51049902bfcaf6f8dc93a7c1db"/>
</flow>