<?xml version="1.0" encoding="UTF-8"?>
<!-- Highlighting for light themes. Plain text and its background keep the theme's colours. -->
<style-scheme id="clew-light" name="Clew light" version="1.0">
  <style name="line-numbers" foreground="#77767b" background="#rgba(128,128,128,0.04)"/>
  <style name="bracket-match" bold="true" underline="single"/>
  <style name="def:comment" foreground="#5e5c64" italic="true"/>
  <style name="def:constant" foreground="#c64600"/>
  <style name="def:string" foreground="#1a7a46"/>
  <style name="def:statement" foreground="#1a5fb4" bold="true"/>
  <style name="def:builtin" foreground="#813d9c"/>
  <style name="def:type" foreground="#007582"/>
  <style name="def:preprocessor" foreground="#a51d2d"/>
</style-scheme>
