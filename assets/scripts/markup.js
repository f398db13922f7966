// The browser's half of components/markup.py: shows a rendered template, and makes its buttons and links work.
(() => {
  function act(event) {
    const button = event.target.closest("[data-store]");
    const link = event.target.closest("a[href^='/']:not([download])");
    if (button?.dataset.confirm && !confirm(button.dataset.confirm)) return;
    if (button) {
      const list = button.closest(".choices");
      list?.querySelector("[aria-current]")?.removeAttribute("aria-current");
      if (list) button.setAttribute("aria-current", "true");
      window.dash_clientside.set_props(button.dataset.store, { data: { value: button.dataset.value, at: Date.now() } });
    } else if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      window.dash_clientside.address.go({ href: link.getAttribute("href") });
    }
  }

  function stepThroughChoices(event) {
    const item = event.target.closest(".choices li");
    const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
    const button = next?.querySelector("button");
    if (!button) return;
    event.preventDefault();
    button.focus();
    button.click();
  }

  function Markup({ html }) {
    const { createElement, useMemo } = window.React;
    // React rewrites the element whenever this object is a new one.
    const content = useMemo(() => ({ __html: html }), [html]);
    return createElement("div", { className: "markup", onClick: act, onKeyDown: stepThroughChoices, dangerouslySetInnerHTML: content });
  }

  window.throughline = { ...window.throughline, Markup };
})();
