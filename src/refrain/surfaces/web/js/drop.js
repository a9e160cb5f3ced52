// Runs in the page's own world while files are dropped, to tell whether a script took them. Many pages cancel every
// drop, only so that the browser does not open the file, so a cancelled event proves nothing.
(/** @type {"begin" | "end"} */ what) => {
  const entry = Symbol.for("refrain.drop"), page = /** @type {any} */ (window);
  if (what === "end") return page[entry]?.();

  const done = new AbortController();
  let taken = false;
  addEventListener("drop", (event) => {
    const data = /** @type {DataTransfer} */ (event.dataTransfer);
    taken ||= event.composedPath()[0] instanceof HTMLInputElement && event.composedPath().some((node) => /** @type {any} */ (node).type === "file");
    for (const name of /** @type {const} */ (["files", "items"])) {
      const value = data[name];
      Object.defineProperty(data, name, { configurable: true, get: () => ((taken = true), value) });
    }
  }, { capture: true, signal: done.signal });
  page[entry] = () => {
    done.abort();
    delete page[entry];
    return taken;
  };
}
