// Selecting a crime in one panel selects it in all: anything with the classes `crime crime-<number>` takes part.
(() => {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets.push(sheet);

  function pick(number) {
    sheet.replaceSync(number ? `.crime-${number} { --picked: 1; --picked-row: table-row; }` : "");
  }

  function pickFrom(event) {
    // Picking closes the open row and moves the rows below it, so a button would slip from under the pointer.
    if (event.target.closest?.(".crime button")) return;
    const crime = event.target.closest?.(".crime") ?? event.target.querySelector?.(":scope > .crime");
    const number = crime?.getAttribute("class").match(/\bcrime-(\d+)\b/)?.[1];
    if (number || event.target.closest?.(".choices")) pick(number);
  }

  // Capturing, because Leaflet stops a marker's events from bubbling.
  document.addEventListener("click", pickFrom, true);
  document.addEventListener("focusin", pickFrom, true);
  window.addEventListener("throughline:page", () => pick(null));
})();
