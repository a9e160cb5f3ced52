<flow format="2" name="refund-order">
  <param name="order" example="A-1042"/>
  <param name="reason" example="Arrived damaged"/>
  <secret name="password"/>
  <open url="http://127.0.0.1:39283"/>
  <setup name="Sign in">
    <fill role="textbox" name="User" value="ops" seen="s1"/>
    <fill role="textbox" name="Password" value="{{ password }}" seen="s2"/>
    <click role="button" name="Sign in" seen="s3">
      <expect request="POST /login" status="3xx"/>
      <expect url="/orders"/>
    </click>
  </setup>
  <goal name="Refund the order">
    <click role="link" name="Open" row="{{ order }}" seen="s4">
      <expect url="/orders/{{ order }}"/>
      <expect heading="Order {{ order }}"/>
    </click>
    <fill role="textbox" name="Reason" value="{{ reason }}" seen="s5"/>
    <click role="button" name="Refund" effect="irreversible" seen="s6">
      <expect request="POST /orders/{{ order }}" status="3xx"/>
      <expect url="/orders"/>
      <expect text="Refunded {{ order }} with receipt R-*."/>
    </click>
    <get role="cell" row="{{ order }}" column="Receipt" into="receipt" seen="s7"/>
  </goal>
  <evidence>
    <seen id="s1" of="f6c3ea89" tag="input" field="user" type="text" path="main/form/label/input" box="330 91 179 21" landmark="main" peers="Password | Sign in" heading="Sign in" traits="watched"/>
    <seen id="s2" of="3284fcf1" tag="input" field="password" type="password" path="main/form/label[2]/input" box="368 122 179 21" landmark="main" peers="User | Sign in" heading="Sign in" traits="watched"/>
    <seen id="s3" of="cd197e45" tag="button" path="main/form/button" box="288 153 60 21" landmark="main" peers="User | Password" heading="Sign in" traits="watched signed-in" leads-to="Orders">
      <sent as="write" request="POST /login" status="3xx"/>
    </seen>
    <seen id="s4" of="ec4a7ead" tag="a" href="/orders/A-1042" path="main/table/tbody/tr[3]/td[6]/a" box="919 163 43 19" landmark="main" key-column="Order" heading="Orders" traits="watched" leads-to="Order {{ order }}"/>
    <seen id="s5" of="b492a970" tag="input" field="reason" type="text" path="main/form/label/input" box="351 126 179 21" landmark="main" peers="Refund" heading="Order {{ order }}" about="{{ order }}" traits="soft watched"/>
    <seen id="s6" of="165eda8f" tag="button" path="main/form/button" box="288 157 61 21" landmark="main" peers="Reason" heading="Order {{ order }}" about="{{ order }}" traits="risky soft watched" leads-to="Orders">
      <sent as="write" request="POST /orders/*" carries="reason" status="3xx" leads-to="/orders"/>
    </seen>
    <seen id="s7" of="9147859e" tag="td" path="main/table/tbody/tr[3]/td[5]" box="806 211 110 33" landmark="main" peers="Open" key-column="Order" column="Receipt" heading="Orders" traits="soft filled watched" leads-to="Orders"/>
  </evidence>
  <seal digest="sha256:09987395ec967b8b8d8dd80c8af5d16cfcb8cf4a42159d0d3e0d330c97272277"/>
</flow>
