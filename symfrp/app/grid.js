// The table of tests. It is made once, and only its columns and rows are replaced, so it keeps its scroll and its sort.
// A row is { row, cells, leftOut, marks }. `marks` holds [outcome, text] by column, and under "" for the whole row.
const gridViews = new Map();

function gridView(id) {
  if (!gridViews.has(id)) gridViews.set(id, { show: "all", only: new Set(), cells: [], rows: [] });
  return gridViews.get(id);
}

function whenGridIsReady(id, act) {
  const api = getElement(id)?.api;
  api ? act(api) : setTimeout(() => whenGridIsReady(id, act), 20);
}

function gridColumn(key, title, value, look) {
  const mark = each => each.data.marks[key];
  return {
    colId: key || "row", headerName: title, headerTooltip: title, valueGetter: value, cellDataType: false,
    valueFormatter: each => (typeof each.value == "number" ? String(+each.value.toPrecision(8)) : each.value),
    cellClassRules: { refused: each => mark(each)?.[0] == "refused", listed: each => mark(each)?.[0] == "listed" },
    tooltipValueGetter: each => mark(each)?.[1] || (typeof each.value == "string" ? each.value : each.data.leftOut),
    ...look,
  };
}

// `news` holds only the parts that have changed.
function updateGrid(id, news) {
  const view = Object.assign(gridView(id), news);
  whenGridIsReady(id, api => {
    if (news.isAnotherTable) api.deselectAll();
    if (news.columns) {
      if (news.isAnotherTable) api.setGridOption("columnDefs", []);  // so that they take the new table's order
      api.setGridOption("columnDefs", [
        gridColumn("", "Row", each => each.data.row, { initialWidth: 58, pinned: "left" }),
        gridColumn(" left out", "Left out", each => each.data.leftOut, { initialWidth: 130, pinned: "left", filter: true }),
        ...view.columns.map(({ key, title, look }, place) => gridColumn(`:${key}`, title, each => each.data.cells[place], look)),
      ]);
    }
    api.setColumnsVisible([" left out"], Object.keys(view.leftOut).length > 0);
    api.setGridOption("rowData", view.rows.map((row, place) => (
      { row, cells: view.cells[place], leftOut: view.leftOut[row] ?? "", marks: view.marks[row] ?? {} }
    )));
  });
}

function isRowShown(id, row) {
  const view = gridView(id);
  const tests = { all: true, used: !row.leftOut, out: !!row.leftOut, marked: "" in row.marks, finding: view.only.has(row.row) };
  return tests[view.show];
}

// With `rows`, only those are shown, and they are ticked.
function filterGrid(id, show, rows) {
  Object.assign(gridView(id), { show }, rows && { only: new Set(rows) });
  whenGridIsReady(id, api => {
    api.onFilterChanged();
    if (!rows) return;
    api.deselectAll();
    api.setNodesSelected({ nodes: rows.map(row => api.getRowNode(String(row))).filter(Boolean), newValue: true });
  });
}

// Returns the ticked rows, also those that a search now hides, and clears the ticks.
function takeTickedRows(id) {
  const api = getElement(id).api, rows = api.getSelectedRows().map(each => each.row);
  api.deselectAll();
  return { rows };
}
