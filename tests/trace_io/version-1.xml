<?xml version="1.0" encoding="UTF-8"?>
<trace version="1" ranks="3" command="mpirun --oversubscribe -n 3 ./scenario annotated">
  <tag id="5" name="pivot" multicast="yes"/>
  <tag id="6" name="early"/>
  <comm id="1" members="0 1 2" name="rows"/>
  <site id="1" file="/tmp/example/scenario.c" line="33" function="main" module="/tmp/example/scenario"/>
  <site id="2" file="/tmp/example/annotated.c" line="15" function="annotated" module="/tmp/example/scenario"/>
  <site id="3" file="/tmp/example/annotated.c" line="17" function="annotated" module="/tmp/example/scenario"/>
  <site id="4" file="/tmp/example/annotated.c" line="19" function="annotated" module="/tmp/example/scenario"/>
  <site id="5" file="/tmp/example/annotated.c" line="22" function="annotated" module="/tmp/example/scenario"/>
  <site id="6" file="/tmp/example/annotated.c" line="23" function="annotated" module="/tmp/example/scenario"/>
  <site id="7" file="/tmp/example/scenario.c" line="44" function="main" module="/tmp/example/scenario"/>
  <site id="8" file="/tmp/example/annotated.c" line="21" function="annotated" module="/tmp/example/scenario"/>
  <rank id="0" host="node1">
    <call name="MPI_Init_thread" time="0.00007783" duration="0.588092573" file="/tmp/example/scenario.c" line="33" function="main" site="1"/>
    <coll op="comm_dup" call="MPI_Comm_dup" time="0.590330267" duration="0.004145928" file="/tmp/example/annotated.c" line="15" function="annotated" site="2"/>
    <user name="start" call="clew_event" time="0.594496402" duration="0.000000722" file="/tmp/example/annotated.c" line="17" function="annotated" site="3"/>
    <send to="1" tag="5" comm="1" size="4" call="MPI_Send" time="0.594505287" duration="0.000031338" file="/tmp/example/annotated.c" line="19" function="annotated" site="4"/>
    <send to="2" tag="5" comm="1" size="4" call="MPI_Send" time="0.594537106" duration="0.000011884" file="/tmp/example/annotated.c" line="19" function="annotated" site="4"/>
    <call id="5" name="MPI_Sendrecv_replace" time="0.594552727" duration="0.00001052" file="/tmp/example/annotated.c" line="22" function="annotated" site="5"/>
    <send to="0" tag="6" size="4" in="5" call="MPI_Sendrecv_replace" time="0.594552727" duration="0.00001052" file="/tmp/example/annotated.c" line="22" function="annotated" site="5"/>
    <recv from="0" tag="6" size="4" in="5" call="MPI_Sendrecv_replace" time="0.594552727" duration="0.00001052" file="/tmp/example/annotated.c" line="22" function="annotated" site="5"/>
    <user name="merge" call="clew_event" time="0.594576671" duration="0.000001652" file="/tmp/example/annotated.c" line="23" function="annotated" site="6">
      <field name="level" value="0"/>
      <field name="error" value="0.25"/>
      <field name="side" value="left of the middle"/>
      <field name="digits" value="12" type="string"/>
      <field name="wild" value="inf"/>
    </user>
    <call name="MPI_Finalize" time="0.594581835" duration="0.08365253" file="/tmp/example/scenario.c" line="44" function="main" site="7"/>
  </rank>
  <rank id="1" host="node1">
    <call name="MPI_Init_thread" time="0.010106286" duration="0.574588945" file="/tmp/example/scenario.c" line="33" function="main" site="1"/>
    <coll op="comm_dup" call="MPI_Comm_dup" time="0.586736064" duration="0.009245517" file="/tmp/example/annotated.c" line="15" function="annotated" site="2"/>
    <user name="start" call="clew_event" time="0.595998003" duration="0.000000786" file="/tmp/example/annotated.c" line="17" function="annotated" site="3"/>
    <recv from="0" tag="5" comm="1" size="4" call="MPI_Recv" time="0.596015099" duration="0.00002566" file="/tmp/example/annotated.c" line="21" function="annotated" site="8"/>
    <call id="4" name="MPI_Sendrecv_replace" time="0.596055418" duration="0.000009269" file="/tmp/example/annotated.c" line="22" function="annotated" site="5"/>
    <send to="1" tag="6" size="4" in="4" call="MPI_Sendrecv_replace" time="0.596055418" duration="0.000009269" file="/tmp/example/annotated.c" line="22" function="annotated" site="5"/>
    <recv from="1" tag="6" size="4" in="4" call="MPI_Sendrecv_replace" time="0.596055418" duration="0.000009269" file="/tmp/example/annotated.c" line="22" function="annotated" site="5"/>
    <user name="merge" call="clew_event" time="0.596078095" duration="0.000012124" file="/tmp/example/annotated.c" line="23" function="annotated" site="6">
      <field name="level" value="-5000000000"/>
      <field name="error" value="0.25"/>
      <field name="side" value="left of the middle"/>
      <field name="digits" value="12" type="string"/>
      <field name="wild" value="inf"/>
    </user>
    <call name="MPI_Finalize" time="0.596132366" duration="0.068437786" file="/tmp/example/scenario.c" line="44" function="main" site="7"/>
  </rank>
  <rank id="2" host="node1">
    <call name="MPI_Init_thread" time="0.036278369" duration="0.543316953" file="/tmp/example/scenario.c" line="33" function="main" site="1"/>
    <coll op="comm_dup" call="MPI_Comm_dup" time="0.59281393" duration="0.002859745" file="/tmp/example/annotated.c" line="15" function="annotated" site="2"/>
    <user name="start" call="clew_event" time="0.595691332" duration="0.000000593" file="/tmp/example/annotated.c" line="17" function="annotated" site="3"/>
    <recv from="0" tag="5" comm="1" size="4" call="MPI_Recv" time="0.595714571" duration="0.000032059" file="/tmp/example/annotated.c" line="21" function="annotated" site="8"/>
    <call id="4" name="MPI_Sendrecv_replace" time="0.595761689" duration="0.000012573" file="/tmp/example/annotated.c" line="22" function="annotated" site="5"/>
    <send to="2" tag="6" size="4" in="4" call="MPI_Sendrecv_replace" time="0.595761689" duration="0.000012573" file="/tmp/example/annotated.c" line="22" function="annotated" site="5"/>
    <recv from="2" tag="6" size="4" in="4" call="MPI_Sendrecv_replace" time="0.595761689" duration="0.000012573" file="/tmp/example/annotated.c" line="22" function="annotated" site="5"/>
    <user name="merge" call="clew_event" time="0.595788215" duration="0.00001368" file="/tmp/example/annotated.c" line="23" function="annotated" site="6">
      <field name="level" value="-10000000000"/>
      <field name="error" value="0.25"/>
      <field name="side" value="left of the middle"/>
      <field name="digits" value="12" type="string"/>
      <field name="wild" value="inf"/>
    </user>
    <call name="MPI_Finalize" time="0.595805953" duration="0.080176572" file="/tmp/example/scenario.c" line="44" function="main" site="7"/>
  </rank>
</trace>
