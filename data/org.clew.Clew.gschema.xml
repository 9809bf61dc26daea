<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="clew">
  <schema id="org.clew.Clew" path="/org/clew/Clew/">
    <key name="size" type="(ii)">
      <default>(1440, 900)</default>
      <summary>The window’s width and height</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="dark" type="b">
      <default>false</default>
      <summary>Whether to use the theme’s dark variant</summary>
    </key>
    <key name="lower-divider" type="d">
      <range min="0" max="1"/>
      <default>0.58</default>
      <summary>The height of the upper panes, as a share of the window’s</summary>
    </key>
    <key name="editor-divider" type="d">
      <range min="0" max="1"/>
      <default>0.27</default>
      <summary>The width of the editor, as a share of the window’s</summary>
    </key>
    <key name="details-divider" type="d">
      <range min="0" max="1"/>
      <default>0.5</default>
      <summary>The width of the pages, as a share of the window’s</summary>
    </key>
    <key name="prompt-divider" type="d">
      <range min="0" max="1"/>
      <default>0.27</default>
      <summary>The width of the prompt, as a share of the window’s</summary>
    </key>
    <key name="show-editor" type="b">
      <default>true</default>
      <summary>Whether the model’s editor is shown</summary>
    </key>
    <key name="show-details" type="b">
      <default>true</default>
      <summary>Whether the details are shown</summary>
    </key>
    <key name="show-prompt" type="b">
      <default>true</default>
      <summary>Whether the prompt is shown</summary>
    </key>
    <key name="show-source" type="b">
      <default>true</default>
      <summary>Whether the source is shown</summary>
    </key>
    <key name="recent" type="aaay">
      <default>[]</default>
      <summary>What was opened lately: each entry is a list of paths</summary>
    </key>
    <key name="prompt-history" type="as">
      <default>[]</default>
      <summary>The statements that the prompt recalls, oldest first</summary>
    </key>
  </schema>
</schemalist>
