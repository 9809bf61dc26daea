<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/clew/Clew">
    <file>ui/shortcuts.ui</file>
    <file alias="icons/scalable/apps/org.clew.Clew.svg">icons/org.clew.Clew.svg</file>
    <file>ui/break-bar.ui</file>
    <file>ui/checks-page.ui</file>
    <file>ui/compare-page.ui</file>
    <file>ui/console.ui</file>
    <file>ui/details.ui</file>
    <file>ui/editor.ui</file>
    <file>ui/job-list.ui</file>
    <file>ui/job-bar.ui</file>
    <file>ui/job-dialog.ui</file>
    <file>ui/loops-page.ui</file>
    <file>ui/messages-page.ui</file>
    <file>ui/monitor-page.ui</file>
    <file>ui/notices.ui</file>
    <file>ui/output-pane.ui</file>
    <file>ui/plot-page.ui</file>
    <file>ui/progress.ui</file>
    <file>ui/prompt-pane.ui</file>
    <file>ui/query-form.ui</file>
    <file>ui/source-pane.ui</file>
    <file>ui/stacks-page.ui</file>
    <file>ui/style.css</file>
    <file>ui/table-page.ui</file>
    <file>ui/timeline-page.ui</file>
    <file>ui/tree-page.ui</file>
    <file>ui/variables-pane.ui</file>
    <file>ui/verdict.ui</file>
    <file>ui/waits-page.ui</file>
    <file>ui/window.ui</file>
  </gresource>
</gresources>
