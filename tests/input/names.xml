<!-- Each name is markup, a terminal's escape, a format, a formula and a quotation. -->
<trace version="1" ranks="2" command="\033[2J&lt;b&gt;%n" escaped="command">
  <note kind="damaged" text="\033[2J&lt;b&gt;&amp;%n" escaped="text"/>
  <tag id="1" name="=\033[2J&lt;b&gt;&amp;%n&quot;,\\" escaped="name"/>
  <comm id="1" members="0 1" name="=\033[2J&lt;b&gt;&amp;%n&quot;,\\" escaped="name"/>
  <site id="1" line="1" file="=\033[2J&lt;b&gt;&amp;%n&quot;,\\.c" module="\033[2J&lt;b&gt;"
        function="=\033[2J&lt;b&gt;&amp;%n&quot;,\\" escaped="file function module"/>
  <rank id="0" host="\033[2J&lt;b&gt;&amp;%n" finalized="no" escaped="host">
    <user name="*/\n\033[2J&lt;b&gt;&amp;%n&quot;" site="1" time="0" duration="0" escaped="name">
      <field name="\033[2J&lt;b&gt;" value="=\033[2J&lt;b&gt;&amp;%n&quot;" escaped="name value"/>
    </user>
    <send to="1" tag="1" comm="1" size="8" site="1" time="2" duration="1"
          call="\302\233\033[2J&lt;b&gt;&amp;%n" escaped="call"/>
    <coll op="\033[2J&lt;b&gt;&amp;%n" comm="1" site="1" time="3" duration="2" escaped="op"/>
    <send to="1" tag="1" site="1" time="5" duration="1" call="MPI_Send"/>
    <aside kind="unfinished" of="recv" from="1" tag="1" comm="1" site="1" time="6" open="yes"
           call="\033[2J&lt;b&gt;&amp;%n" escaped="call"/>
  </rank>
  <rank id="1" finalized="no">
    <recv from="0" tag="1" comm="1" size="8" site="1" time="0" duration="3" call="MPI_Recv"/>
    <coll op="\033[2J&lt;b&gt;&amp;%n" comm="1" site="1" time="4" duration="1" escaped="op"/>
    <aside kind="unfinished" of="recv" from="0" tag="1" comm="1" site="1" time="6" open="yes"
           call="MPI_Recv"/>
  </rank>
</trace>
