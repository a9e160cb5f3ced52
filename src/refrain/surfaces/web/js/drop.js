// Runs in the page's own world while a drop zone is tried. It tells whether the page has asked for a file chooser,
// which the driver reports only later, and whether a script took the dropped files. Many pages cancel every drop, only
// so that the browser does not open the file, so a cancelled event proves nothing.
(/** @type {"begin" | "asked" | "end"} */ what) => {
  const entry = Symbol.for("refrain.drop"), page = /** @type {any} */ (window);
  if (what === "asked") return page[entry]?.asked();
  const wasTaken = page[entry]?.end();
  if (what === "end") return wasTaken;

  const done = new AbortController();
  let taken = false, asked = false;
  const isFileInput = (/** @type {unknown} */ node) => node instanceof HTMLInputElement && node.type === "file";
  // An input that is not in the document sends the window no click.
  const { click } = HTMLElement.prototype;
  HTMLElement.prototype.click = new Proxy(click, { apply: (original, self) => ((asked ||= isFileInput(self)), original.call(self)) });
  addEventListener("click", (event) => (asked ||= isFileInput(event.composedPath()[0])), { capture: true, signal: done.signal });
  addEventListener("drop", (event) => {
    const data = /** @type {DataTransfer} */ (event.dataTransfer);
    taken ||= isFileInput(event.composedPath()[0]);
    for (const name of /** @type {const} */ (["files", "items"])) {
      const value = data[name];
      Object.defineProperty(data, name, { configurable: true, get: () => ((taken = true), value) });
    }
  }, { capture: true, signal: done.signal });
  page[entry] = {
    asked: () => asked,
    end() {
      done.abort();
      HTMLElement.prototype.click = click;
      delete page[entry];
      return taken;
    },
  };
}
