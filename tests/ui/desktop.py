"""A private desktop: an X server, a window manager, and a bus for accessibility."""

import os
import subprocess

from support import PATIENCE

# With no service folders, nothing but what is started here can appear on the bus.
BUS = """<busconfig>
  <type>session</type>
  <listen>unix:dir=/tmp</listen>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
  </policy>
</busconfig>"""


def xdotool(*arguments):
    return subprocess.run(["xdotool", *map(str, arguments)], check=True, text=True,
                          stdout=subprocess.PIPE, timeout=PATIENCE).stdout.strip()


class Desktop:
    """Sets this process's environment, so that its children and pyatspi find the desktop."""

    def __init__(self, folder, size="1280x720"):
        self.processes = []
        for name in "WAYLAND_DISPLAY", "NO_AT_BRIDGE", "SESSION_MANAGER", "GTK_THEME", "GDK_SCALE":
            os.environ.pop(name, None)
        try:
            self._start_all(folder, size)
        except BaseException:
            self.close()
            raise

    def _start_all(self, folder, size):
        display = self._ask("Xvfb", "-displayfd", "1", "-screen", "0", size + "x24", "-noreset",
                            "-nolisten", "tcp")
        (folder / "bus.conf").write_text(BUS)
        bus = self._ask("dbus-daemon", "--config-file", folder / "bus.conf", "--print-address")
        os.environ.update(DISPLAY=":" + display, DBUS_SESSION_BUS_ADDRESS=bus,
                          AT_SPI_BUS_ADDRESS=bus, GDK_BACKEND="x11", GSETTINGS_BACKEND="memory",
                          GIO_USE_VFS="local", GIO_USE_VOLUME_MONITOR="unix",
                          XDG_CACHE_HOME=str(folder / "cache"))
        self._start("/usr/libexec/at-spi2-registryd")
        self._ask("openbox", "--sm-disable", "--config-file", "/etc/xdg/openbox/rc.xml",
                  "--startup", "echo ready")
        subprocess.run(["gdbus", "wait", "--session", "--timeout", str(PATIENCE),
                        "org.a11y.atspi.Registry"], check=True)

    def _start(self, *command):
        self.processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True,
                                               stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def _ask(self, *command):
        """Starts a server, and returns the line that it prints when it is ready."""
        line = self._start(*command).stdout.readline().strip()
        assert line, f"{command[0]} did not start"
        return line

    def close(self):
        for process in reversed(self.processes):
            process.terminate()
            process.wait()
