// Dash only logs a callback that fails. This tells the user, and sends an ended session back to sign-in.
(() => {
  const UNREACHABLE = "The server is not answering; check that it is running, then reload this page.";
  const send = window.fetch.bind(window);
  let leaving = false;
  window.addEventListener("beforeunload", () => (leaving = true));

  function report(sentence, request) {
    const notification = { action: "show", id: sentence, message: sentence, color: "red", autoClose: 15000 };
    window.dash_clientside.set_props("notifications", { sendNotifications: [notification] });
    const detail = { sentence, output: JSON.parse(request.body).output };
    document.dispatchEvent(new CustomEvent("throughline:callback-failed", { detail }));
  }

  window.fetch = async (url, request) => {
    if (!String(url).includes("_dash-update-component")) return send(url, request);
    leaving = false;
    const response = await send(url, request).catch((error) => {
      if (!leaving) report(UNREACHABLE, request);
      throw error;
    });
    if (response.status === 401) {
      location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
    } else if (!response.ok) {
      const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
      report(ours ? await response.clone().text() : UNREACHABLE, request);
    }
    return response;
  };
})();
