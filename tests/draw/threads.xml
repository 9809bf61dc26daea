<trace version="1" ranks="2">
  <rank id="0">
    <call id="0" name="MPI_Recv" time="0" duration="9"/>
    <call id="1" name="MPI_Send" time="1" duration="1" thread="1"/>
    <call id="2" name="MPI_Send" time="3" duration="1" thread="1"/>
    <send to="1" in="1"/>
    <send to="1" in="2"/>
    <recv from="1" in="0"/>
  </rank>
  <rank id="1">
    <recv from="0" time="1" duration="1"/>
    <recv from="0" time="3" duration="1"/>
    <send to="0" time="5" duration="1"/>
  </rank>
</trace>
