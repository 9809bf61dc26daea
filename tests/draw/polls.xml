<trace version="1" ranks="2">
  <rank id="0">
    <call name="MPI_Test" failed-poll="yes" repeats="9" time="0" duration="8"/>
    <recv from="1" call="MPI_Test" time="8" duration="2"/>
    <work time="0" duration="4" compute="2" overhead="1"/>
  </rank>
  <rank id="1">
    <user name="start" time="0" duration="0"/>
    <send to="0" time="9" duration="1"/>
  </rank>
</trace>
