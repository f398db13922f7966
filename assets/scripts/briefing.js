// Turns the briefing's slides. They are all in the page already, so a key press needs no request.
(() => {
  const STEPS = {
    ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, End: Infinity,
    ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity,
  };

  function turn(by) {
    const slides = [...document.querySelectorAll(".slide")];
    const shown = slides.findIndex((slide) => slide.hasAttribute("data-shown"));
    const next = Math.max(0, Math.min(slides.length - 1, shown + by));
    slides.forEach((slide, place) => slide.toggleAttribute("data-shown", place === next));
    window.dash_clientside.set_props("briefing-count", { children: `${next + 1} / ${slides.length}` });
    window.dash_clientside.set_props("briefing-slide", { data: next + 1 });
  }

  function toggleFullScreen() {
    document.fullscreenElement ? document.exitFullscreen() : document.querySelector(".briefing-stage").requestFullscreen();
  }

  document.addEventListener("keydown", (event) => {
    const forAControl = event.target.closest?.(event.key === " " ? "input, button, [role=dialog]" : "input, [role=dialog]");
    if (!document.querySelector(".briefing") || forAControl || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "f") toggleFullScreen();
    if (event.key in STEPS) {
      event.preventDefault();
      turn(STEPS[event.key]);
    }
  });

  const ACTIONS = { "briefing-back": () => turn(-1), "briefing-next": () => turn(1), "briefing-full": toggleFullScreen };
  document.addEventListener("click", (event) => ACTIONS[event.target.closest?.(".briefing-bar button")?.id]?.());
})();
