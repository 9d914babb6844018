// The cookie holds the token from here on, so it need not stay in the address bar.
if (location.search.includes("token=")) history.replaceState(null, "", location.pathname);

const SCROLLERS = "[data-key].scrolls, .ag-body-viewport, .ag-grid-viewport, .ag-body-horizontal-scroll-viewport";

// A page is drawn afresh after a change. This keeps the keyboard's place and how far each part is scrolled.
function keepPlace() {
  const focused = document.activeElement?.closest("[data-key]")?.dataset.key;
  const before = [...document.querySelectorAll(SCROLLERS)];
  const places = before.map(each => [each.scrollLeft, each.scrollTop]);
  let tries = 0;
  const restore = () => {
    const after = [...document.querySelectorAll(SCROLLERS)];
    if (after.length < before.length || after.some(each => before.includes(each))) {
      if (tries++ < 40) setTimeout(restore, 50);
      return;
    }
    setTimeout(() => {
      places.forEach((place, number) => after[number].scrollTo(...place));
      if (focused && document.activeElement === document.body) {
        const part = document.querySelector(`[data-key="${CSS.escape(focused)}"]`);
        (part?.matches("input, textarea") ? part : part?.querySelector("input, textarea, [tabindex]"))?.focus({ preventScroll: true });
      }
    }, 50);
  };
  restore();
}

// Ticks the rows with these numbers, and brings the first into view.
function showRows(gridId, rows) {
  const api = getElement(gridId).api, nodes = rows.map(row => api.getRowNode(String(row))).filter(Boolean);
  api.deselectAll();
  api.setNodesSelected({ nodes, newValue: true });
  api.ensureNodeVisible(nodes[0], "middle");
}
