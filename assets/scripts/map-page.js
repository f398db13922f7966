// The browser's half of pages/map: it turns the controls into one request, and passes clicks to the server.
(() => {
  const dash = () => window.dash_clientside;
  const set = (id, props) => dash().set_props(id, props);
  const DEFAULTS = { model: "auto", share: "0.2", population: "true", exclusions: "true" };
  const INFERRED = 0.5; // The slider moves in whole metres, so a fraction marks a buffer that the model chose.
  let current = {};
  let clicks = null;
  window.addEventListener("throughline:page", () => { clicks = null; });

  function request(busy, ...values) {
    const [fixed, last] = values.splice(-2);
    const names = dash().callback_context.inputs_list.slice(1).map(({ id }) => id.replace("map-", ""));
    const settings = Object.fromEntries(names.map((name, index) => {
      const value = name === "buffer" && !Number.isInteger(values[index]) ? "" : String(values[index] ?? "");
      return [name, value === DEFAULTS[name] ? "" : value];
    }));
    current = { ...settings, ...fixed };
    document.getElementById("map-page")?.setAttribute("aria-busy", Boolean(busy));
    if (busy || (last && names.every((name) => last[name] === settings[name]))) return dash().no_update;
    if (last) {
      const kept = { dataset: fixed.dataset, series: fixed.series, selection: "", ...settings };
      // The buffer goes as a number, which makes one drag one step back.
      dash().address.keep(Object.keys(kept), Object.values({ ...kept, buffer: kept.buffer && Number(kept.buffer) }));
    }
    return current;
  }

  function reopen(series, compare, fixed) {
    const query = new URLSearchParams(location.search);
    if (series !== fixed.series) ["off", "anchor", "buffer", "points", "tab"].forEach((name) => query.delete(name));
    Object.entries({ dataset: fixed.dataset, series, compare, selection: "" })
      .forEach(([name, value]) => (value ? query.set(name, value) : query.delete(name)));
    dash().address.go({ href: `${location.pathname}?${query}` });
  }

  function showBuffer({ metres, most, words }, value) {
    const byHand = Number.isInteger(value);
    set("map-buffer", byHand ? { max: Math.max(most, value) } : { max: most, value: Math.floor(metres) + INFERRED });
    set("map-buffer-words", { children: words });
    set("map-buffer-reset", { hidden: !byHand });
  }

  function click({ latlng: { lat, lng } }, tab, fixed) {
    if (tab === "solved") return set("map-clicked", { data: { as: "anchor", places: [{ lat, lng }] } });
    if (fixed.series !== "points") return undefined;
    clicks ??= { as: "points", after: current.points, places: [] };
    if (clicks.places.some((place) => place.lat === lat && place.lng === lng)) return undefined; // A double click.
    clicks = { ...clicks, places: [...clicks.places, { lat, lng }] };
    return set("map-clicked", { data: clicks });
  }

  function clear() {
    clicks = null;
    set("map-off", { data: "" });
    set("map-points", { data: "" });
  }

  document.addEventListener("change", ({ target }) => {
    const off = target.closest?.(".site-list")?.querySelectorAll("input:not(:checked)");
    if (off) set("map-off", { data: [...off].map((box) => box.value).join() });
  });

  function download(name) {
    window.throughline.download(`/map/export/${name}?${new URLSearchParams(Object.entries(current).filter(([, value]) => value))}`);
  }

  document.addEventListener("click", ({ target }) => {
    const name = target.closest?.("[data-map-export]")?.dataset.mapExport;
    if (name) download(name);
  }, true);

  window.dash_clientside = {
    ...window.dash_clientside,
    mapPage: {
      request,
      reopen,
      showBuffer,
      click,
      clear,
      resetBuffer: () => set("map-buffer", { value: INFERRED }),
      repaint: () => set("map-request", { data: { ...current, again: String(Date.now()) } }),
    },
  };
})();
