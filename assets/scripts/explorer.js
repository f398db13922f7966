// The browser's half of pages/incidents/layout.py.
(() => {
  const dash = () => window.dash_clientside;
  const trigger = () => dash().callback_context.triggered_id;
  const show = (incidentId) => dash().set_props("incidents-opened", { data: incidentId });
  let wasTicks = false;

  function refresh(shown, ticksId, { version }) {
    const unticking = wasTicks && shown === ticksId;
    wasTicks = shown === ticksId;
    if (trigger()) {
      window.dash_ag_grid.getApiAsync("incidents-table").then((table) => {
        if (!unticking) table.ensureIndexVisible(0);
        table.purgeInfiniteCache();
      });
    }
    return ["csv", "xlsx"].map((kind) => `/download/incidents/${version}/${shown}.${kind}`);
  }

  function area(inView, bounds, before) {
    const after = inView ? bounds ?? before : [];
    return JSON.stringify(after) === JSON.stringify(before) ? dash().no_update : after;
  }

  function open(cell, point) {
    if (trigger() === "incidents-points") return point?.properties.id ?? dash().no_update;
    return cell.colId === "tick" ? dash().no_update : cell.rowId;
  }

  document.addEventListener("click", ({ target }) => target.closest(".incident-card .close-card") && show(null));
  document.addEventListener("keydown", ({ key, target }) => {
    const row = target.closest?.("#incidents-table [row-id]");
    if (row && key === "Enter") show(row.getAttribute("row-id"));
  });

  window.dash_clientside = { ...window.dash_clientside, explorer: { refresh, area, open } };
})();
