<?xml version="1.0" encoding="UTF-8"?>
<trace version="1" ranks="1">
  <rank id="0">
    <user name="cell"><field name="v" value="=1+1"/></user>
    <user name="cell"><field name="v" value="10"/></user>
    <user name="cell"/>
    <user name="cell"><field name="v" value="-2.5"/></user>
    <user name="cell"><field name="v" value=" @say &quot;a,b&quot;;=2"/></user>
    <user name="cell"><field name="v" value="9"/></user>
  </rank>
</trace>
