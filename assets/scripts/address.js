// The address bar holds each page's settings. Controls write to it; reload, back and links read from it.
(() => {
  const SAME_GESTURE_MS = 1500;
  let lastChange = { names: "", at: 0 };
  let visits = 0;

  const here = () => ({ path: location.pathname, search: location.search, visit: ++visits });

  function show() {
    window.dispatchEvent(new Event("throughline:page"));
    window.dash_clientside.set_props("address", { data: here() });
  }

  function go(href) {
    if (href !== location.pathname + location.search) history.pushState(null, "", href);
    show();
  }

  function keep(names, values) {
    const query = new URLSearchParams(location.search);
    const changed = names.filter((name, index) => {
      const [before, after] = [query.get(name) ?? "", String(values[index] ?? "")];
      after === "" ? query.delete(name) : query.set(name, after);
      return before !== after;
    });
    if (!changed.length) return;
    // One drag of a slider is one step back, not fifty.
    const dragging = typeof values[names.indexOf(changed[0])] === "number"
      && lastChange.names === String(changed) && Date.now() - lastChange.at < SAME_GESTURE_MS;
    history[dragging ? "replaceState" : "pushState"](null, "", `${location.pathname}?${query}`);
    lastChange = { names: String(changed), at: Date.now() };
  }

  window.addEventListener("popstate", show);
  window.addEventListener("_dashprivate_pushstate", show); // what dcc.Link and Mantine's links send

  window.dash_clientside = {
    ...window.dash_clientside,
    address: {
      here,
      keep,
      go: (destination) => go(destination.href ?? location.pathname + location.search),
      chooseDataset: (dataset) => go(`${location.pathname}?${new URLSearchParams({ dataset })}`),
      setTitle: (title) => { document.title = title; },
    },
  };
})();
