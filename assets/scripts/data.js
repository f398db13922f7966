// The Data page's column roles are plain <select>s, since an export can have hundreds of columns.
(() => {
  let lastChanged = null;

  document.addEventListener("change", ({ target }) => {
    if (!target.matches("select[data-column]")) return;
    lastChanged = target.id;
    window.dash_clientside.set_props("data-correction", {
      data: { column: target.dataset.column, role: target.value, at: Date.now() },
    });
  });

  // Each correction redraws the table, which would drop a keyboard user back at the top of the page.
  const keepFocus = () => setTimeout(() => {
    if (document.activeElement === document.body) document.getElementById(lastChanged)?.focus({ preventScroll: true });
  }, 50);

  window.dash_clientside = { ...window.dash_clientside, data: { keepFocus } };

  const dot = (_feature, place) => L.circleMarker(place, { radius: 2, className: "preview-dot", interactive: false });
  window.throughline = { ...window.throughline, dot };
})();
