"""The local functions of an exported MATLAB file. They give each operator the meaning that it has in `values`."""

import re

_COMPARISON = """\
function z = {name}(x, y)
z = double(x {sign} y);
z(isnan(x - y)) = NaN;
end"""

_EXTREME = """\
function z = {name}(z, varargin)
% MATLAB's own {builtin} would ignore a NaN.
for k = 1:numel(varargin)
    undefined = isnan(z) | isnan(varargin{{k}});
    z = {builtin}(z, varargin{{k}});
    z(undefined) = NaN;
end
end"""

_LOGARITHM = """\
function z = {name}(x)
x(x <= 0) = NaN;
z = defined({builtin}(x));
end"""

_SOURCES = [
    """\
function x = defined(x)
x(~isfinite(x)) = NaN;
end""",
    """\
function x = as_numbers(x, name)
if ~(isnumeric(x) || islogical(x)) || ~isreal(x)
    error('symfrp:input', '%s must hold real numbers.', name);
end
x = defined(double(x));
end""",
    """\
function levels = as_levels(x)
% The code 1 is one level, as a number or as text. An empty cell becomes ''.
if ischar(x)
    levels = cellstr(x);
elseif iscell(x)
    levels = x;
elseif isnumeric(x) || islogical(x)
    levels = num2cell(x);
else
    levels = cellstr(x);
    levels(ismissing(x)) = {''};
end
for k = 1:numel(levels)
    level = levels{k};
    if isempty(level) || (isnumeric(level) && isnan(level))
        level = '';
    elseif islogical(level)
        words = {'False', 'True'};
        level = words{level + 1};
    elseif isnumeric(level)
        level = sprintf('%.15g', level);
    end
    levels{k} = strtrim(char(level));
end
end""",
    """\
function found = is_among(levels, known)
found = strcmp(levels, '');
for k = 1:numel(known)
    found = found | strcmp(levels, known{k});
end
end""",
    """\
function z = look_up(levels, name, factors)
unknown = levels(~is_among(levels, factors(:, 1)));
if ~isempty(unknown)
    error('symfrp:level', '%s has no level "%s".', name, unknown{1});
end
z = NaN(size(levels));
for k = 1:size(factors, 1)
    z(strcmp(levels, factors{k, 1})) = factors{k, 2};
end
end""",
    """\
function shape = common_size(varargin)
% A row and a column would otherwise expand into a matrix.
shape = [1, 1];
for k = 1:numel(varargin)
    if numel(varargin{k}) ~= 1
        if ~isequal(shape, [1, 1]) && ~isequal(shape, size(varargin{k}))
            error('symfrp:size', 'The arguments must be single values, or arrays of one size.');
        end
        shape = size(varargin{k});
    end
end
end""",
    """\
function z = raised(x, y)
z = defined(abs(x) .^ y .* (1 - 2 * (x < 0 & mod(y, 2) == 1)));
z(isnan(x) | isnan(y) | (x == 0 & y == 0) | (x < 0 & y ~= fix(y))) = NaN;
end""",
    """\
function z = root(x)
x(x < 0) = NaN;
z = sqrt(x);
end""",
    """\
function z = choose(condition, if_true, if_false)
% A NaN in the branch that is not taken does no harm.
z = NaN(size(condition + if_true + if_false));
spread = ones(size(z));
condition = condition .* spread;
if_true = if_true .* spread;
if_false = if_false .* spread;
z(condition == 1) = if_true(condition == 1);
z(condition == 0) = if_false(condition == 0);
end""",
    _LOGARITHM.format(name="ln", builtin="log"),
    _LOGARITHM.format(name="common_log", builtin="log10"),
    _EXTREME.format(name="least", builtin="min"),
    _EXTREME.format(name="greatest", builtin="max"),
    _COMPARISON.format(name="below", sign="<"),
    _COMPARISON.format(name="at_most", sign="<="),
    _COMPARISON.format(name="above", sign=">"),
    _COMPARISON.format(name="at_least", sign=">="),
]


def calls_in(source: str) -> list[str]:
    """List every name that is followed by an opening bracket."""
    return re.findall(r"(\w+)\(", source)


HELPERS = {calls_in(source)[0]: source for source in _SOURCES}
"""Each local function's source, by name."""


def helpers_for(body: str) -> list[str]:
    """Return the source of each local function that this code calls, directly or not."""
    direct = set(calls_in(body))
    called = [name for name in HELPERS if name in direct]
    for name in called:  # the list grows as it is read
        called += [other for other in HELPERS if other in calls_in(HELPERS[name]) and other not in called]
    return [HELPERS[name] for name in called]
