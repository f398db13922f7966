// The browser's half of pages/incidents/ticks.py.
(() => {
  const dash = () => window.dash_clientside;
  const trigger = () => dash().callback_context.triggered_id;
  const boxes = new Set(); // a function that redraws each
  let ticked = new Set();
  let cleared = [];
  let lastClicked = null;
  let returnedTo = null;

  function draw(ids) {
    ticked = new Set(ids);
    boxes.forEach((redraw) => redraw());
  }

  function replace(ids) {
    draw(ids);
    dash().set_props("incidents-ticked", { data: [...ticked] });
  }

  // The others go the way of the first.
  function toggle(id, others = []) {
    const changing = new Set([id, ...others]);
    replace(ticked.has(id) ? [...ticked].filter((each) => !changing.has(each)) : [...ticked, ...changing]);
  }

  function runOfRows(table, one, other) {
    const rows = Array.from({ length: Math.abs(one - other) + 1 }, (_, step) => Math.min(one, other) + step);
    return rows.map((row) => table.getDisplayedRowAtIndex(row)?.data?.incident_id).filter(Boolean);
  }

  function subscribe(redraw) {
    boxes.add(redraw);
    return () => boxes.delete(redraw);
  }

  function Tick({ data, node, api }) {
    const { createElement, useSyncExternalStore } = window.React;
    const id = data?.incident_id;
    const checked = useSyncExternalStore(subscribe, () => ticked.has(id));
    function onChange({ nativeEvent }) {
      const from = nativeEvent.shiftKey && lastClicked && api.getRowNode(lastClicked);
      toggle(id, from ? runOfRows(api, from.rowIndex, node.rowIndex) : []);
      lastClicked = id;
    }
    const box = createElement("input", { type: "checkbox", checked, onChange, tabIndex: -1, "aria-label": `Tick ${id}` });
    return id ? createElement("label", { className: "tick" }, box) : null;
  }

  function show(ids) {
    draw(ids);
    if (ids.length || !trigger()) cleared = [];
    const count = ids.length.toLocaleString("en");
    const words = ["Tick two or more incidents to start a pattern.", "1 ticked. A pattern needs two."][ids.length];
    // Ticks may be out of sight, so the buttons say when they act on them.
    const these = ids.length ? `the ${count} ticked` : "these";
    const none = !ids.length;
    return [words ?? `${count} ticked`, none, !cleared.length, `Patterns among ${these}`, `Profile ${these}`, none, ids.length < 2];
  }

  // "Show only ticked" ends with the last tick, or when a filter is touched.
  function leave(ids, ...controls) {
    const isOn = controls.at(-1);
    return isOn && !(trigger() === "incidents-ticked" && ids.length) ? false : dash().no_update;
  }

  // A link to this page names no ticks, so the tab keeps their id. Back goes by the address alone, and so undoes a tick.
  function remember(ticksId, { dataset }) {
    const name = `ticks:${dataset}`;
    const before = sessionStorage.getItem(name);
    const byLink = !trigger() && !ticksId && returnedTo !== location.href;
    returnedTo = null;
    sessionStorage.setItem(name, ticksId);
    return byLink && before ? before : dash().no_update;
  }

  const dialog = () => trigger() === "incidents-paste-open";

  window.addEventListener("popstate", ({ isTrusted }) => (returnedTo = isTrusted ? location.href : null));
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".incident-card .tick-card")) toggle(target.value);
    if (target.matches("#incidents-undo-clear")) replace(cleared);
    if (target.matches("#incidents-clear")) {
      cleared = [...ticked];
      replace([]);
    }
  });
  document.addEventListener("keydown", (event) => {
    const id = event.key === " " && event.target.closest?.("#incidents-table [row-id]")?.getAttribute("row-id");
    if (!id || event.target.matches("input")) return;
    event.preventDefault();
    toggle(id);
  });

  window.dashAgGridComponentFunctions = { ...window.dashAgGridComponentFunctions, Tick };
  window.dash_clientside = { ...window.dash_clientside, ticks: { show, leave, remember, dialog } };
})();
