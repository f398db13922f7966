// The browser's half of pages/incidents/layout.py.
(() => {
  const dash = () => window.dash_clientside;
  const trigger = () => dash().callback_context.triggered_id;
  const show = (incidentId) => dash().set_props("incidents-opened", { data: incidentId });

  function refresh(filter, { version }) {
    if (trigger()) {
      window.dash_ag_grid.getApiAsync("incidents-table").then((table) => {
        // Ticks on rows that are no longer shown would be sent on unseen.
        table.deselectAll();
        table.ensureIndexVisible(0);
        table.purgeInfiniteCache();
      });
    }
    return ["csv", "xlsx"].map((kind) => `/download/incidents/${version}/${filter}.${kind}`);
  }

  function area(inView, bounds, before) {
    const after = inView ? bounds ?? before : [];
    return JSON.stringify(after) === JSON.stringify(before) ? dash().no_update : after;
  }

  function tick(rows) {
    const ids = (rows ?? []).map((row) => row.incident_id);
    return [ids, ids.length ? `${ids.length} ticked` : "", ids.length < 1, ids.length < 2];
  }

  function open(cell, point) {
    if (trigger() === "incidents-points") return point?.properties.id ?? dash().no_update;
    return cell.colId.startsWith("ag-Grid-") ? dash().no_update : cell.rowId;
  }

  document.addEventListener("click", ({ target }) => target.closest(".incident-card .close-card") && show(null));
  document.addEventListener("keydown", ({ key, target }) => {
    const row = target.closest?.("#incidents-table [row-id]");
    if (row && key === "Enter") show(row.getAttribute("row-id"));
  });

  window.dash_clientside = { ...window.dash_clientside, explorer: { refresh, area, tick, open } };
})();
