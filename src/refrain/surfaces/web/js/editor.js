// Finds, reads and writes code and rich-text editors. They indent and complete what is typed, and may draw only the
// lines that show. So their text goes in by select-all and paste, and comes out by select-all and copy.

const EDITOR_INPUT = "textarea,[contenteditable],[role=textbox]:not(input),iframe";
const PASTE_TIMEOUT = 500; // ms

/** @type {WeakMap<El, {text: string, drawn: string}>} What each code editor last copied, and what it drew then. */
const copiedTexts = new WeakMap();

/** Whether it only takes the keys of an editor that draws its text elsewhere. @param {El} el */
function isKeySink(el) {
  if (el.editContext) return true;
  if (el.localName !== "textarea" || !rendered(el) || attribute(el, "aria-hidden") === "true") return false;
  const style = styleOf(el), parent = parentOf(el) ?? el;
  const isClipped = parent.clientHeight <= 1 && styleOf(parent).overflow === "hidden";
  return style.position === "absolute" && (isClipped || style.opacity === "0" || style.color === "rgba(0, 0, 0, 0)" || el.offsetWidth <= 2);
}

/** The box in which an editor draws its text. @param {El} input */
const editorFace = (input) => (isKeySink(input) && ancestry(input).slice(1).find((box) => box.clientHeight > 8 && box.clientWidth > 8)) || input;

/** The element itself if it takes an editor's keys, or the body of a frame that does. @param {El} el @returns {El | null} */
function asEditorInput(el) {
  const body = el.localName === "iframe" && visible(el) ? el.contentDocument?.body : null;
  if (body) return body.isContentEditable ? body : null;
  // A spreadsheet has such a field too, and a paste into it would overwrite every cell.
  if (isKeySink(el)) return editorFace(el).matches("body,form,main") || editorFace(el).querySelector("td,[role=gridcell]") ? null : el;
  const isReadOnly = attribute(el, "role") === "textbox" && attribute(el, "aria-multiline") === "true" && !takesText(el) && !el.querySelector(EDITOR_INPUT);
  return (editingHost(el) && roleOf(el) !== "spinbutton") || isReadOnly ? el : null;
}

/** The input of the one editor in a box. @param {El} box */
function editorIn(box) {
  const inputs = [box, ...within(box, EDITOR_INPUT)].filter((el) => visible(el) || (isKeySink(el) && rendered(el))).flatMap((el) => asEditorInput(el) ?? []);
  // Some keep an unseen editable box beside the real one, to catch what is pasted.
  const real = inputs.filter((el) => isKeySink(el) || el.offsetWidth > 2);
  return real.length === 1 ? real[0] : null;
}

/** @param {El} el */
const isHiddenTextarea = (el) => el.localName === "textarea" && (!rendered(el) || attribute(el, "aria-hidden") === "true");

/** The editor that has taken the place of a hidden textarea: it is its neighbour, and no other field's. @param {El} el */
function editorInPlaceOf(el) {
  if (!isHiddenTextarea(el)) return null;
  const alone = ancestry(el).slice(0, 3).filter((box) => within(box, `${FIELD},${EDITOR_INPUT}`).every((field) => field === el));
  for (const box of alone) {
    const [after, before] = /** @type {(El | null)[]} */ ([box.nextElementSibling, box.previousElementSibling]);
    const isAnothers = !!before?.previousElementSibling?.matches("textarea");
    for (const other of [after, isAnothers ? null : before]) {
      const isAnotherField = other && (within(other, "label").some(visible) || within(other, "textarea[name]").some(isHiddenTextarea));
      const input = other && !isAnotherField && editorIn(other);
      if (input) return input;
    }
  }
  return null;
}

/** An editor may keep a second, unused field beside its input. @param {El} el */
const editorBeside = (el) => (el.readOnly && isHiddenTextarea(el) && elementsIn(el.parentNode).find((other) => other.editContext)) || null;

const keySinks = () => memo("keySinks", 0, () => everywhere("textarea,[role=textbox]").filter((each) => isKeySink(each) && asEditorInput(each)));

/** @param {El} el */
const isInAnEditor = (el) => el.isContentEditable || keySinks().some((sink) => holds(editorFace(sink), el));

/** The input of the editor that an element is, stands for, holds, or is a large part of. @param {El} el @returns {El | null} */
function editorOf(el) {
  if (el.matches("input,select,button,a,html,form,main") || el.matches(CELL) && !editingHost(el)) return null;
  if (el.localName === "textarea" || editingHost(el) || el.editContext) return asEditorInput(el) ?? editorInPlaceOf(el) ?? editorBeside(el);
  const inner = el.localName === "body" ? null : editorIn(el);
  if (inner) return within(el, FIELD).some((field) => visible(field) && takesText(field) && !holds(editorFace(inner), field)) ? null : inner;
  return keySinks().find((sink) => holds(editorFace(sink), el) && el.offsetWidth * 2 > editorFace(sink).offsetWidth && el.childElementCount > 0) ?? null;
}

/** Whether an element says nothing but its editor's text, with its line numbers and toolbar. @param {El} el @param {El} input */
function isOnlyEditor(el, input) {
  const face = editorFace(input);
  if (el.localName === "textarea" || el === face || el === input) return true;
  if (holds(face, el)) return !el.nextElementSibling?.textContent || el.offsetHeight * 2 > face.offsetHeight;
  return !/\p{L}/u.test(textOf(el, (part) => part === face || isControl(part) || part.matches("[role=toolbar],[aria-live]")));
}

/** Offers the page a key, and says whether it took it. @param {El} el @param {string} key @param {number} keyCode */
function offerKey(el, key, keyCode, command = false) {
  const held = { [navigator.platform.startsWith("Mac") ? "metaKey" : "ctrlKey"]: command };
  const init = { key, code: key.length > 1 ? key : `Key${key.toUpperCase()}`, keyCode, which: keyCode, bubbles: true, cancelable: true, composed: true, ...held };
  const isTaken = !el.dispatchEvent(new KeyboardEvent("keydown", init));
  el.dispatchEvent(new KeyboardEvent("keyup", init));
  return isTaken;
}

/** The same for a copy or a paste. No clipboard is touched. @param {El} el @param {string} type @param {DataTransfer} clipboardData */
const offerClipboard = (el, type, clipboardData) => !el.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));

/** @param {El} input */
const hasFocus = (input) => input.contains(/** @type {Document} */ (input.getRootNode()).activeElement);

/** @param {El} input */
function focusEditor(input) {
  if (input.ownerDocument !== document) input.ownerDocument.defaultView?.focus();
  input.focus({ preventScroll: true });
}

/** Says whether the editor did it by itself. @param {El} input */
function selectAll(input) {
  return offerKey(input, "a", 65, true) || selectNatively(input);
}

/** @param {El} input */
function selectNatively(input) {
  if (input.isContentEditable || input.localName === "textarea") input.ownerDocument.execCommand("selectAll");
  else input.ownerDocument.getSelection()?.selectAllChildren(input);
  return false;
}

/** Whether it may keep text that it does not draw. Such an editor draws each line as a box that keeps its spaces. @param {El} input */
const mayBeCode = (input) => isKeySink(input)
  || (styleOf(input).whiteSpaceCollapse !== "collapse" && input.childElementCount > 0 && elementsIn(input).every((line) => line.localName === "div"));

/** What a code editor copies, or null for any other. It leaves the caret at the end, and the focus where it was. @param {El} input */
function copyAll(input) {
  if (!mayBeCode(input)) return null;
  const before = focused(), data = new DataTransfer();
  focusEditor(input);
  const selects = selectAll(input);
  offerClipboard(input, "copy", data);
  const isPlain = data.types.includes("text/plain") && !data.types.includes("text/html");
  const copied = data.getData("text/plain") || (input.localName === "textarea" ? input.value : "");
  if (selects) offerKey(input, "ArrowRight", 39);
  else input.ownerDocument.getSelection()?.collapseToEnd();
  if (before !== input) (input.blur(), before?.focus({ preventScroll: true }));
  if (!isKeySink(input) && !(selects && isPlain)) return null;
  const text = copied.replace(/\r\n?/g, "\n").replace(/^\n$/, ""); // with nothing to select, it copies the empty line
  copiedTexts.set(input, { text, drawn: editorFace(input).textContent ?? "" });
  return text;
}

/** A rich text with a line for each paragraph, where `innerText` would put two breaks. @param {El} input */
function richText(input) {
  /** @type {string[]} */ const lines = [];
  /** @type {string | null} */ let line = null;
  const end = () => void (line !== null && lines.push(line), (line = null));
  /** @param {El} el */
  const walk = (el) => {
    const keepsSpace = styleOf(el).whiteSpaceCollapse !== "collapse";
    for (const child of childrenOf(el)) {
      const written = child.nodeType === Node.TEXT_NODE ? (child.nodeValue ?? "") : "";
      const shown = keepsSpace ? written : written.replace(/[ \t\r\n]+/g, " ").replace(line ? /$^/ : /^ /, "");
      if (shown) line = (line ?? "") + shown;
      if (!isElement(child) || !rendered(child) || (styleOf(child).pointerEvents === "none" && !child.isContentEditable)) continue; // a placeholder
      if (child.localName === "br") line ??= "";
      const isBlock = child.localName === "br" || !/^(inline|contents|ruby)/.test(styleOf(child).display);
      if (isBlock) end();
      walk(child);
      if (isBlock) end();
    }
  };
  walk(input);
  end();
  return lines.join("\n").replace(/[\u200b\ufeff]/g, "").replaceAll("\u00a0", " ").replace(/\n+$/, "");
}

/** An editor's whole text. @param {El} input */
const editorText = (input) => copyAll(input) ?? richText(input);

/** The same, without moving a caret that is in use. It is null if only that could tell. @param {El} input */
function knownEditorText(input) {
  const copied = copiedTexts.get(input);
  if (!copied && !isKeySink(input)) return richText(input);
  if (copied?.drawn === editorFace(input).textContent) return copied?.text ?? null;
  return focused() === input ? null : editorText(input);
}

/** What a control holds if it is an editor, as part of its state. @param {El} el */
function editorValue(el) {
  const input = editorOf(el);
  return input && { value: knownEditorText(input), editor: copiedTexts.has(input) || isKeySink(input) ? "code" : "rich" };
}

/** Focuses an element's editor, and arms the guard. Gives null if it has none. @param {string} handle @param {string} text @param {boolean} secret */
async function prepareEditor(handle, text, secret) {
  const el = nodeOf(handle), input = el && editorOf(el);
  if (!el || !input) return null;
  if (!stillTheSame(el, handle)) return { obstacle: "it changed as it was about to be used" };
  if (disabled(input)) return { obstacle: "it is disabled" };
  if (input.readOnly || attribute(input, "aria-readonly") === "true" || !(input.editContext || input.isContentEditable || isKeySink(input))) return { obstacle: "it is read-only" };
  const isHere = input.ownerDocument === document;
  const face = isHere ? editorFace(input) : /** @type {El} */ (input.ownerDocument.defaultView?.frameElement);
  const isCovered = () => {
    const { point, cover } = reach(face);
    return !point && cover && overlayOf(cover) && overlayOf(cover) !== overlayOf(face) ? covered(cover) : {};
  };
  const cover = await afterLeavingField(face, isCovered);
  if ("obstacle" in cover) return cover;
  if (window !== top) window.focus();
  focusEditor(input);
  if (!hasFocus(input)) return { obstacle: "it does not take the focus" };
  typed.set(el, text);
  noteTypedIn(input);
  if (secret) secretFields.add(new WeakRef(face));
  guard = isHere ? { el: input, handle: handleOf(input), state: "waiting", keys: true, arrived: [] } : null;
  return { way: isKeySink(input) || (mayBeCode(input) && copyAll(input) !== null) ? "code" : "rich" };
}

/** Selects all of an editor, or puts the caret at its end. @param {string} handle @param {boolean} all */
async function selectInEditor(handle, all) {
  const el = nodeOf(handle), input = el && editorOf(el);
  if (!input) return;
  await nextTask(); // editors put their own selection back as they get the focus
  const selects = mayBeCode(input) ? selectAll(input) : selectNatively(input);
  if (!all && !(selects && offerKey(input, "ArrowRight", 39))) input.ownerDocument.getSelection()?.collapseToEnd();
  await nextFrame(); // and learn of a new one by an event
  await nextTask();
}

/** Says whether the editor took the paste. @param {string} handle @param {string} text @param {boolean} asParagraphs */
async function pasteInEditor(handle, text, asParagraphs) {
  const el = nodeOf(handle), input = el && editorOf(el), data = new DataTransfer();
  const paragraph = (/** @type {string} */ line) => {
    const spaced = line.replace(/^ | (?= )| $/g, "\u00a0");
    return line ? Object.assign(document.createElement("p"), { textContent: spaced }).outerHTML : "<p><br></p>";
  };
  data.setData("text/plain", text);
  if (asParagraphs) data.setData("text/html", text.split("\n").map(paragraph).join(""));
  if (!input) return false;
  const isTaken = offerClipboard(input, "paste", data);
  // Some editors move the focus to an unseen box, for the browser to paste into, and take it back a moment later.
  for (const until = performance.now() + PASTE_TIMEOUT; !hasFocus(input) && performance.now() < until && !SCRIPTS_DISABLED; ) await nextTask();
  return isTaken;
}

/** Takes back what an editor did to a paste, such as indenting it anew. @param {string} handle */
function undoInEditor(handle) {
  const el = nodeOf(handle), input = el && editorOf(el);
  if (input) offerKey(input, "z", 90, true);
}

/** An editor's state, read afresh once it has drawn. @param {string} handle */
async function editorState(handle) {
  await nextFrame();
  await nextTask();
  memos = new Map();
  const el = nodeOf(handle), input = el && editorOf(el);
  if (input) copyAll(input);
  return stateOf(handle);
}
