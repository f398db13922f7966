// The browser's half of components/server/jobs.py.
(() => {
  function close(prefix, failure) {
    const set = window.dash_clientside.set_props;
    set(`${prefix}working`, { hidden: true });
    set(`${prefix}failure`, { children: failure });
    set(`${prefix}running`, { data: false });
  }

  function end(ending, awaitedJob) {
    // A job that was replaced, or begun before this page was opened again, must not answer for the present one.
    if (!ending || ending.job !== awaitedJob) return;
    const prefix = window.dash_clientside.callback_context.inputs_list[0].id.replace(/ending$/, "");
    close(prefix, ending.status === "failed" ? ending.outcome : null);
    if (ending.status === "done") window.dash_clientside.set_props(`${prefix}result`, { data: ending.outcome });
  }

  // Dash stops asking after a job once one request fails, which would leave its bar moving for ever.
  document.addEventListener("throughline:callback-failed", ({ detail }) => {
    const prefix = detail.output.match(/^(.+-job-)ending\.data$/)?.[1];
    if (prefix && document.getElementById(`${prefix}working`)?.hidden === false) close(prefix, detail.sentence);
  });

  window.dash_clientside = { ...window.dash_clientside, jobs: { end } };
})();
