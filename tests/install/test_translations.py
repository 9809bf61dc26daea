"""Clew under other locales: each language of po/LINGUAS in the build folder, and in a moved
installation an invented one, which marks every string that goes through gettext."""

import gettext
import os
import re

import pytest
from support import BUILD, CONFORMANCE, SOURCE, clew, output, prefix_of_moved_installation

LANGUAGES = re.sub("#.*", "", (SOURCE / "po" / "LINGUAS").read_text()).split()
MARK = "ψ"
INVENTED = "eo"
RACE = CONFORMANCE / "traces" / "gauss-race.xml", CONFORMANCE / "cases" / "gauss-race.clew"
RECORDING = SOURCE / "tests" / "record" / "version-1.trace"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "clew.pot"
    output(SOURCE / "scripts" / "update-translations", "--template", path)
    return path


@pytest.fixture(scope="module")
def turkish(tmp_path_factory):
    """A locale with a decimal comma, a dotless i and no UTF-8. LANGUAGE chooses the words."""
    folder = tmp_path_factory.mktemp("locales")
    output("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", folder / "tr_TR.ISO-8859-9")
    settings = {"LOCPATH": str(folder), "LC_ALL": "tr_TR.ISO-8859-9"}
    assert output("locale", "decimal_point", env={**os.environ, **settings}) == ",\n"
    return settings


@pytest.fixture(scope="module")
def prefix(template, tmp_path_factory):
    prefix = prefix_of_moved_installation(tmp_path_factory.mktemp("installed"))
    header, entries = output("msgen", "--no-wrap", template).split("\n\n", 1)
    header = header.replace("#, fuzzy", "#").replace("INTEGER", "2").replace("EXPRESSION", "n!=1")
    entries = re.sub(r'^msgstr\S* "(?:"\n"|\\n)*', rf"\g<0>{MARK}", entries, flags=re.MULTILINE)
    folder = prefix / "share" / "locale" / INVENTED / "LC_MESSAGES"
    folder.mkdir(parents=True, exist_ok=True)
    output("msgfmt", "-o", folder / "clew.mo", "-", input=f"{header}\n\n{entries}")
    return prefix


@pytest.fixture(params=[INVENTED, *LANGUAGES])
def spoken(request, turkish):
    """Returns the program, its environment, and a function that translates as it should."""
    program, catalogues = BUILD / "clew", BUILD / "po"
    if request.param == INVENTED:
        prefix = request.getfixturevalue("prefix")
        program, catalogues = prefix / "bin" / "clew", prefix / "share" / "locale"
    catalogue = gettext.translation("clew", catalogues, [request.param])

    def translate(english):
        assert catalogue.gettext(english) != english
        return catalogue.gettext(english)

    return program, {**turkish, "LANGUAGE": request.param}, translate


def test_each_language_is_complete(template):
    assert sorted(file.stem for file in (SOURCE / "po").glob("*.po")) == sorted(LANGUAGES)
    for language in LANGUAGES:
        file = SOURCE / "po" / f"{language}.po"
        output("msgfmt", "--check", "-o", os.devnull, file)
        output("msgcmp", "--no-fuzzy-matching", file, template)
        assert re.search(r"Last-Translator: (?!Automatically|FULL NAME)", file.read_text())


def test_the_command_speaks_it(spoken):
    program, settings, translate = spoken
    environment = {**os.environ, **settings}
    assert translate("Open the window") in output(program, "--help", env=environment)
    report = output(program, "match", CONFORMANCE / "traces" / "fft.xml",
                    CONFORMANCE / "cases" / "fft-distance.clew", env=environment)
    assert report.startswith(translate("Match succeeded.\n"))


@pytest.mark.parametrize("command", [
    ["match", *RACE, "-e", "with gauss foreach iter print 1.5 * ordinal; break after failure;"],
    ["check", RACE[0]], ["info", SOURCE / "tests" / "input" / "names.xml"],
    ["diff", CONFORMANCE / "traces" / "gauss-good.xml", RACE[0]],
    *([command, RECORDING] for command in ["events", "loops", "waits", "matrix"]),
], ids=lambda command: command[0])
def test_json_is_the_same_in_every_locale(prefix, turkish, command):
    plain = clew(*command, "--json", status=None, env={**os.environ, "LC_ALL": "C"}).stdout
    assert plain.startswith("{")
    assert plain == output(prefix / "bin" / "clew", *command, "--json", status=None,
                           env={**os.environ, **turkish, "LANGUAGE": INVENTED})


def test_files_are_the_same_in_every_locale(turkish, tmp_path):
    for name, settings in ("plain", {"LC_ALL": "C"}), ("tür kçe", turkish), ("x", {"LC_ALL": "?"}):
        environment = {**os.environ, **settings}
        clew("convert", RECORDING, "-o", tmp_path / f"{name}.xml", env=environment)
        clew("loops", tmp_path / f"{name}.xml", "-o", tmp_path / f"{name}.loops", env=environment)
    for pattern in "*.xml", "*.loops":
        assert len({file.read_bytes() for file in tmp_path.glob(pattern)}) == 1


@pytest.mark.skipif(not (BUILD / "clew-gui").exists(), reason="gui is off")
def test_the_window_speaks_it(spoken, view):
    program, settings, translate = spoken
    window = view(*RACE, program=program, settings=settings)
    window.find(translate("Precedes failed between highlighted abstract events\n").strip(), "label")
    window.find(translate("Open a model"), "push button")
    window.quit()
