<?xml version="1.0" encoding="UTF-8"?>
<!-- Highlighting for dark themes. Plain text and its background keep the theme's colours. -->
<style-scheme id="clew-dark" name="Clew dark" version="1.0">
  <style name="line-numbers" foreground="#9a9996" background="#rgba(128,128,128,0.04)"/>
  <style name="bracket-match" bold="true" underline="single"/>
  <style name="def:comment" foreground="#a3a29e" italic="true"/>
  <style name="def:constant" foreground="#ffbe6f"/>
  <style name="def:string" foreground="#8ff0a4"/>
  <style name="def:statement" foreground="#99c1f1" bold="true"/>
  <style name="def:builtin" foreground="#dc8add"/>
  <style name="def:type" foreground="#6fd8d2"/>
  <style name="def:preprocessor" foreground="#f88a7e"/>
</style-scheme>
