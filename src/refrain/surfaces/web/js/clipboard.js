// Gives a surface a clipboard of its own, since the browser has one for all its contexts. It runs in the page's own world
// beside hook.js. It tells Refrain what the page copies, and pastes what Refrain offers. A person's own paste is left alone.
(() => {
  const entry = Symbol.for("refrain.clipboard");
  if (entry in window) return;

  /** @typedef {Record<string, string>} Content by media type */
  const TEXT = "text/plain";
  const listen = EventTarget.prototype.addEventListener, stringify = JSON.stringify, later = window.setTimeout.bind(window);
  const execute = Document.prototype.execCommand;
  /** @type {Content | null} What the next paste gets. */ let offered = null;
  /** @type {{data: DataTransfer | null, content: Content} | null} The copy event under way. */ let copying = null;

  Object.defineProperty(window, entry, { value: (/** @type {Content} */ content) => void (offered = content) });
  listen.call(window, "keyup", () => (offered = null), true);

  /** Gives Refrain's answer, or nothing once it has left the page. @param {object} report @returns {Promise<any>} */
  const tell = async (report) => /** @type {any} */ (window).refrainReport?.(stringify(report)).catch(() => null);

  /** @param {any} owner @param {string} name @param {(original: () => any, args: any[], self: any) => any} apply */
  function wrap(owner, name, apply) {
    owner[name] = new Proxy(owner[name], { apply: (original, self, args) => apply(() => Reflect.apply(original, self, args), args, self) });
  }

  /** What the browser itself copies: the selection, without the capitals that a style gives it. @returns {Content} */
  function selected() {
    const selection = getSelection(), shown = String(selection ?? "");
    const written = selection?.rangeCount ? String(selection.getRangeAt(0)) : "";
    const text = written.trim().toLowerCase() === shown.trim().toLowerCase() && written.trim() !== shown.trim() ? written.trim() : shown;
    return text ? { [TEXT]: text.replaceAll("\u00a0", " ") } : {};
  }

  wrap(DataTransfer.prototype, "setData", (original, [type, text], self) => {
    if (copying && self === copying.data) copying.content[/^text$/i.test(type) ? TEXT : String(type).toLowerCase()] = String(text);
    return original();
  });

  /** @param {Event} event */
  function onCopy(event) {
    if (!event.isTrusted) return;
    const own = (copying = { data: /** @type {ClipboardEvent} */ (event).clipboardData, content: {} });
    let selection = selected();
    // The page's listeners may select something else first, or keep the event from coming back up.
    const finish = (/** @type {Event | undefined} */ back) => {
      if (copying !== own) return;
      if (back) selection = selected();
      copying = null;
      tell({ copied: event.defaultPrevented ? own.content : selection });
    };
    listen.call(window, event.type, finish, { once: true });
    later(finish);
  }
  for (const type of ["copy", "cut"]) listen.call(window, type, onCopy, true);

  listen.call(window, "paste", (event) => {
    if (!(event.isTrusted && offered)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const data = new DataTransfer(), target = event.composedPath()[0], text = offered[TEXT] ?? "";
    for (const [type, value] of Object.entries(offered)) data.setData(type, value);
    offered = null;
    const like = { bubbles: true, cancelable: true, composed: true }, isOneLine = target instanceof HTMLInputElement;
    if (!target.dispatchEvent(new ClipboardEvent("paste", { ...like, clipboardData: data })) || !text) return;
    if (!target.dispatchEvent(new InputEvent("beforeinput", { ...like, inputType: "insertFromPaste", data: text, dataTransfer: data }))) return;
    execute.call(document, "insertText", false, isOneLine ? text.replace(/[\r\n]+$/, "").replace(/\r?\n/g, " ") : text);
  }, true);

  if (typeof Clipboard === "undefined" || !navigator.clipboard) return; // a page on plain http has only execCommand

  /** @param {ClipboardItem[]} items @returns {Promise<Content>} */
  async function contentOf([item]) {
    const types = item.types.filter((type) => type.startsWith("text/"));
    return Object.fromEntries(await Promise.all(types.map(async (type) => [type, await (await item.getType(type)).text()])));
  }

  /** The browser's own clipboard is written too, for a person, but may refuse. @param {() => Promise<void>} original @param {Promise<Content>} content */
  async function write(original, content) {
    const own = original();
    own.catch(() => {});
    const copied = await content;
    if (!(navigator.userActivation.hasBeenActive && await tell({ copied }))) await own;
  }
  wrap(Clipboard.prototype, "writeText", (original, [text]) => write(original, Promise.resolve({ [TEXT]: String(text) })));
  wrap(Clipboard.prototype, "write", (original, [items]) => write(original, contentOf(items)));

  /** @param {() => Promise<unknown>} original @param {(content: Content) => unknown} shaped */
  async function read(original, shaped) {
    const content = navigator.userActivation.isActive && await tell({ pasting: true });
    if (!content) return original();
    if (!Object.keys(content).length) throw new DOMException("Nothing has been copied.", "NotAllowedError");
    return shaped(content);
  }
  wrap(Clipboard.prototype, "readText", (original) => read(original, (content) => content[TEXT] ?? ""));
  wrap(Clipboard.prototype, "read", (original) => read(original, (content) => [
    new ClipboardItem(Object.fromEntries(Object.entries(content).map(([type, text]) => [type, new Blob([text], { type })]))),
  ]));
})();
