"""The private functions of an exported VBA module. They give each operator the meaning that it has in `values`.

VBA has no NaN, so Null represents an undefined value. No function raises an error.
"""

import re
import textwrap

_OPERATOR = """\
Private Function {name}({signature}) As Variant
    {name} = Null
    If {any_undefined} Then Exit Function
    On Error GoTo Undefined
{body}
Undefined:
End Function"""

_OF_ONE = {
    "Negated": "Negated = -x",
    "Magnitude": "Magnitude = Abs(x)",
    "Root": "If x >= 0 Then Root = Sqr(x)",
    "CubeRoot": """\
Dim z As Double
z = Sgn(x) * Abs(x) ^ (1# / 3#)
' One step of Newton's method makes the root of a whole cube exact.
If z <> 0 Then z = z - (z - x / (z * z)) / 3#
CubeRoot = z""",
    "Exponential": "Exponential = Defined(Exp(x))",
    "NaturalLog": "If x > 0 Then NaturalLog = Log(x)",
    "CommonLog": """\
If x <= 0 Then Exit Function
Dim z As Double, whole As Double
z = Log(x) / Log(10#)
' The quotient falls just short of 3 at 1000.
whole = Int(z + 0.5)
If 10# ^ whole = x Then z = whole
CommonLog = z""",
    "Sine": "Sine = Sin(x)",
    "Cosine": "Cosine = Cos(x)",
}
_OF_TWO = {
    "Plus": "Plus = Defined(x + y)",
    "Minus": "Minus = Defined(x - y)",
    "Times": "Times = Defined(x * y)",
    "Over": "If y <> 0 Then Over = Defined(x / y)",
    "Raised": """\
If (x = 0 And y <= 0) Or (x < 0 And y <> Int(y)) Then Exit Function
Dim z As Double
z = Abs(x) ^ y
If x < 0 And y / 2# <> Int(y / 2#) Then z = -z
Raised = Defined(z)""",
    "Least": "Least = IIf(x < y, x, y)",
    "Greatest": "Greatest = IIf(x > y, x, y)",
    "Below": "Below = IIf(x < y, 1#, 0#)",
    "AtMost": "AtMost = IIf(x <= y, 1#, 0#)",
    "Above": "Above = IIf(x > y, 1#, 0#)",
    "AtLeast": "AtLeast = IIf(x >= y, 1#, 0#)",
}

_BRANCH = """\
Private Function Branch(ByVal condition As Variant, ByVal ifTrue As Variant, ByVal ifFalse As Variant) As Variant
    Branch = Null
    If IsNull(condition) Then Exit Function
    If condition = 1 Then Branch = ifTrue Else Branch = ifFalse
End Function"""

_ALWAYS = """\
Private Function Defined(ByVal x As Double) As Variant
    Defined = Null
    If Abs(x) <= 1.79769313486231E+308 Then Defined = x
End Function

Private Function Holds(ByVal condition As Variant) As Boolean
    Holds = False
    If Not IsNull(condition) Then Holds = (condition = 1)
End Function

Private Function Content(ByVal given As Variant) As Variant
    Dim source As Object
    If IsObject(given) Then
        Set source = given
        ' Value rounds a cell that is formatted as currency, and LibreOffice may lack Value2.
        If VarType(source.Value) = vbCurrency Then Content = source.Value2 Else Content = source.Value
    Else
        Content = given
    End If
End Function

Private Function IsBlank(ByVal given As Variant) As Boolean
    Dim cell As Variant
    cell = Content(given)
    IsBlank = IsEmpty(cell) Or IsNull(cell)
    If VarType(cell) = vbString Then IsBlank = (Len(cell) = 0)
End Function

Private Function AsNumber(ByVal given As Variant) As Variant
    ' VBA would take an empty cell as 0 and TRUE as -1, and would read text by the computer's locale.
    Dim cell As Variant
    cell = Content(given)
    AsNumber = Null
    Select Case VarType(cell)
        Case vbByte, vbInteger, vbLong, vbSingle, vbDouble, vbCurrency
            AsNumber = Defined(CDbl(cell))
    End Select
End Function

Private Function AsLevel(ByVal given As Variant) As Variant
    ' The code 1 is one level, as a number or as text.
    Dim cell As Variant
    cell = Content(given)
    AsLevel = Null
    If VarType(cell) = vbString Then
        AsLevel = Trim(cell)
    ElseIf VarType(cell) = vbBoolean Then
        AsLevel = IIf(cell, "True", "False")
    ElseIf Not IsNull(AsNumber(cell)) Then
        AsLevel = Replace(CStr(CDbl(cell)), ",", ".")
    End If
End Function

Private Function IsLevel(ByVal level As Variant, ByVal known As String) As Boolean
    IsLevel = False
    If Not IsNull(level) Then IsLevel = (StrComp(level, known, vbBinaryCompare) = 0)
End Function"""


def helpers_for(code: str) -> list[str]:
    """Return the source of the functions that read arguments, and of each operator that this code calls."""
    operators = {
        **{name: _operator(name, "x", body) for name, body in _OF_ONE.items()},
        **{name: _operator(name, "xy", body) for name, body in _OF_TWO.items()},
        "Branch": _BRANCH,
    }
    called = set(re.findall(r"(\w+)\(", code))
    return [*(source for name, source in operators.items() if name in called), _ALWAYS]


def _operator(name: str, operands: str, body: str) -> str:
    return _OPERATOR.format(
        name=name,
        signature=", ".join(f"ByVal {operand} As Variant" for operand in operands),
        any_undefined=" Or ".join(f"IsNull({operand})" for operand in operands),
        body=textwrap.indent(body, "    "),
    )
