"""Run exported functions in Octave and in LibreOffice Basic, many in each launch."""

import os
import signal
import subprocess
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from support.machine import program
from symfrp.export import to_matlab, to_vba
from symfrp.export.function_parts import arguments_of

LIBRARY = 'xmlns:library="http://openoffice.org/2000/library"'
# Without this, the first start would replace the library with its own.
SET_UP = """<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/Office">
<prop oor:name="ooSetupInstCompleted"><value>true</value></prop></item></oor:items>"""
DRIVER = """Option VBASupport 1
Function Shown(result)
    ' Str drops digits of a small number, so it is given one near 1.
    If IsError(result) Then Shown = "nan" : Exit Function
    If result = 0 Then Shown = "0" : Exit Function
    tens = Fix(Log(Abs(result)) / Log(10))
    Shown = Str(result / 10 ^ tens) & "e" & tens
End Function
Function InCell(formula)
    Dim hidden(0) As New com.sun.star.beans.PropertyValue
    hidden(0).Name = "Hidden"
    hidden(0).Value = True
    book = StarDesktop.loadComponentFromURL("private:factory/scalc", "_blank", 0, hidden())
    sheet = book.Sheets.getByIndex(0)
    sheet.getCellRangeByName("A1").Value = 4
    sheet.getCellRangeByName("C1").Formula = formula
    InCell = sheet.getCellRangeByName("C1").String
    book.close(True)
End Function
Sub Main
    Open "{out}" For Output As #1
    On Error GoTo Failed
{calls}
Failed:
    If Err <> 0 Then Print #1, "Stopped at line " & Erl & ": " & Error
    Close #1
    StarDesktop.terminate()
End Sub
"""


def launch(command, folder):
    """Run a program, and kill it and its children on timeout: LibreOffice hangs on Basic that does not compile."""
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            out, err = process.communicate(timeout=120)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == 0, err
    return out


def octave(lines, folder):
    """Run these lines in Octave, and return the output."""
    (folder / "driver.m").write_text("\n".join(lines), encoding="utf-8")
    return launch([program("octave-cli", "octave"), "--no-init-file", "--quiet", "driver.m"], folder).splitlines()


def basic(expressions, folder):
    """Evaluate each expression as text, with every .bas file of the folder loaded."""
    soffice, library = program("soffice", "libreoffice-calc-nogui"), folder / "profile" / "user" / "basic" / "Standard"
    modules = {f"m_{file.stem}": f"Option VBASupport 1\n{file.read_text('ascii')}" for file in folder.glob("*.bas")}
    starts = range(0, len(expressions), 100)
    for start in starts:
        prints = "".join(f"Print #1, {each}\n" for each in expressions[start : start + 100])
        modules[f"calls{start}"] = f"Option VBASupport 1\nSub Batch{start}\n{prints}End Sub\n"
    modules["driver"] = DRIVER.format(out=folder / "out.txt", calls="\n".join(f"Batch{start}" for start in starts))
    library.mkdir(parents=True)
    for name, source in modules.items():
        about = f'xmlns:script="http://openoffice.org/2000/script" script:name="{name}" script:language="StarBasic"'
        (library / f"{name}.xba").write_text(f"<script:module {about}>{escape(source)}</script:module>", "utf-8")
    elements = "".join(f'<library:element library:name="{name}"/>' for name in modules)
    (library / "script.xlb").write_text(
        f'<library:library {LIBRARY} library:name="Standard">{elements}</library:library>'
    )
    listed = '<library:library library:name="Standard" library:link="false"/>'
    (library.parent / "script.xlc").write_text(f"<library:libraries {LIBRARY}>{listed}</library:libraries>")
    (library.parents[1] / "registrymodifications.xcu").write_text(SET_UP)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    launch([soffice, profile, "--headless", "--norestore", "macro:///Standard.driver.Main"], folder)
    lines = [line.strip() for line in (folder / "out.txt").read_text().splitlines()]
    assert not lines[-1].startswith("Stopped"), (lines[-1], expressions[len(lines) - 1])
    return lines


def columns(variables, rows):
    """Return each argument's column, or None for one that the rows leave out."""
    found = [rows.get(each.header) for each in variables]
    while found and found[-1] is None:
        found.pop()
    return found


def by_case(lines, cases):
    """Parse lines of a result and a range check into two arrays for each case."""
    pairs = np.array([line.split() for line in lines], dtype=float)
    ends = np.cumsum([len(rows) for _, rows in cases])
    assert len(pairs) == ends[-1]
    return [(part[:, 0], part[:, 1] != 0) for part in np.split(pairs, ends[:-1])]


def in_octave(cases, folder):
    """Compute in Octave the results and range checks for each equation and its rows."""

    def argument(column):
        if column is None:
            return "[]"
        if pd.api.types.is_numeric_dtype(column):
            return f"[{'; '.join(map(repr, column.astype(float).tolist()))}]"
        return "{" + "; ".join("''" if pd.isna(cell) else f"char({list(cell.encode())})" for cell in column) + "}"

    lines = []
    for number, (equation, rows) in enumerate(cases):
        to_matlab(equation, folder / f"case{number}.m")
        given = ", ".join(map(argument, columns(arguments_of(equation).every, rows)))
        lines.append(f"[y, ok] = case{number}({given}); assert(isreal(y) && islogical(ok));")
        lines.append("printf('%.17g %d\\n', [y, ok]');")
    return by_case(octave(lines, folder), cases)


def in_basic(cases, folder):
    """Compute in Basic the results and range checks for each equation and its rows, with NaN for an error value."""

    def argument(cell):
        if pd.isna(cell):
            return "Empty"
        if not isinstance(cell, str):
            return f"CDbl({float(cell)!r})"
        return " & ".join(f"ChrW({code})" for code in np.frombuffer(cell.encode("utf-16-le"), "<u2"))

    def given(variables, rows, row):
        return ", ".join("" if each is None else argument(each.iloc[row]) for each in columns(variables, rows))

    calls = []
    for number, (equation, rows) in enumerate(cases):
        to_vba(equation, folder / f"case{number}.bas")
        arguments = arguments_of(equation)
        for row in range(len(rows)):
            result = f"eq_case{number}({given(arguments.needed, rows, row)})"
            check = f"eq_case{number}_in_range({given(arguments.every, rows, row)})"
            calls.append(f'Shown({result}) & " " & CInt({check})')
    return by_case(basic(calls, folder), cases)
