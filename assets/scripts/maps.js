// The browser's half of components/maps: themed tiles, linked maps, markers and clusters.
(() => {
  const CRIME_PX = 22;
  const LAST_ZOOM = 18;
  const maps = new Set();
  const theme = () => (document.documentElement.dataset.mantineColorScheme === "dark" ? "dark" : "light");

  L.TileLayer.mergeOptions({ theme });
  new MutationObserver(() => maps.forEach((map) => map.eachLayer((layer) => layer.getTileUrl && layer.redraw())))
    .observe(document.documentElement, { attributeFilter: ["data-mantine-color-scheme"] });

  const isLinked = (map) => map.getContainer().classList.contains("linked");
  let following = false;

  function lead(map) {
    if (following || !isLinked(map)) return;
    following = true;
    maps.forEach((other) => other !== map && isLinked(other) && other.setView(map.getCenter(), map.getZoom(), { animate: false }));
    following = false;
  }

  L.Map.addInitHook(function () {
    const container = this.getContainer();
    container.leaflet = this;
    container.setAttribute("role", "group");
    container.setAttribute("aria-label", "Map. Arrow keys pan; plus and minus zoom.");
    this.attributionControl?.setPrefix(false);

    // A map made in a closed tab or dialog has no size, so it fits its bounds only when it is first shown.
    let unseen = container.clientWidth && container.clientHeight ? null : {};
    if (unseen) {
      this.fitBounds = (bounds, options) => {
        if (!unseen) return L.Map.prototype.fitBounds.call(this, bounds, options);
        unseen.bounds = bounds;
        return this.setView(L.latLngBounds(bounds).getCenter(), this.getMinZoom());
      };
    }
    const resizing = new ResizeObserver(() => {
      if (!container.clientWidth || !container.clientHeight) return;
      this.invalidateSize();
      const bounds = unseen?.bounds;
      unseen = null;
      if (bounds) this.fitBounds(bounds, { animate: false });
    });
    resizing.observe(container);
    this.whenReady(() => maps.add(this));
    this.on("move", () => lead(this));
    this.on("unload", () => { resizing.disconnect(); maps.delete(this); });
  });

  // Leaflet treats strings as HTML, so all text reaches it inside an element.
  const text = (words) => Object.assign(document.createElement("span"), { textContent: words });

  function marker(place, className, label, sizePx, [right, down] = [0, 0], options = {}) {
    const iconAnchor = [sizePx / 2 - right, sizePx / 2 - down];
    const icon = L.divIcon({ html: text(label), className, iconSize: [sizePx, sizePx], iconAnchor });
    return L.marker(place, { icon, riseOnHover: true, ...options });
  }

  // The nth place in rings of 6, 12, 18 and so on around the first.
  function fanOut(nth) {
    if (!nth) return [0, 0];
    const ring = Math.ceil((Math.sqrt(9 + 12 * nth) - 3) / 6);
    const turn = (2 * Math.PI * (nth - 1 - 3 * ring * (ring - 1))) / (6 * ring);
    return [Math.sin(turn) * ring * CRIME_PX, -Math.cos(turn) * ring * CRIME_PX];
  }

  function crime({ properties: { label, muted, earlier_here: earlierHere } }, place) {
    const selectable = /^\d+$/.test(label) ? `crime crime-${label}` : "";
    const className = `map-crime ${selectable} ${muted ? "muted" : ""}`;
    return marker(place, className, label, CRIME_PX, fanOut(earlierHere), { keyboard: label !== "" });
  }

  function mark({ properties: { symbol, label } }, place) {
    return marker(place, `map-mark ${symbol}`, label ?? "", 18, [0, 0], { keyboard: false, zIndexOffset: -500 });
  }

  function plainTooltip({ properties: { tooltip } }, layer) {
    if (tooltip) layer.bindTooltip(text(tooltip), { direction: "top", offset: [0, -10] });
  }

  const Clusters = L.LayerGroup.extend({
    getEvents() { return { moveend: this.refresh }; },
    onAdd() { this.refresh(); },

    async refresh() {
      const map = this._map;
      const [corner, size] = [map.getPixelBounds().min, map.getSize()];
      const request = (this.request = {});
      const response = await window.throughline.ask(`${this.options.source}&view=${[map.getZoom(), corner.x, corner.y, size.x, size.y]}`);
      const { clusters, words } = response.ok ? await response.json() : { clusters: [], words: "" };
      if (request !== this.request || !this._map) return;
      this.options.say(words);
      this.clearLayers();
      clusters.forEach(([place, count, id]) => this.addLayer(this.draw(place, count, id)));
    },

    draw(place, count, id) {
      const map = this._map;
      const label = count === 1 ? "" : new Intl.NumberFormat("en", { notation: "compact" }).format(count);
      const sizePx = count === 1 ? 12 : 18 + 7 * Math.log10(count);
      return marker(place, "map-cluster", label, sizePx, [0, 0], { keyboard: false, title: count.toLocaleString("en") }).on("click", () => {
        if (count > 1 && map.getZoom() < LAST_ZOOM) map.setView(place, Math.min(map.getZoom() + 2, LAST_ZOOM));
        else this.options.choose({ properties: { id, count }, at: Date.now() });
      });
    },
  });

  function clusters({ properties: { source } }, _place, { id }) {
    const set = window.dash_clientside.set_props;
    return new Clusters([], { source, choose: (clickData) => set(id, { clickData }), say: (children) => set(`${id}-count`, { children }) });
  }

  window.throughline = { ...window.throughline, maps: { crime, mark, plainTooltip, clusters } };
})();
