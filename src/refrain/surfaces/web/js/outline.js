// Turns the page into lines for a snapshot. Python gives the refs and writes the text.

/** @typedef {{role?: string, name?: string, text?: string, handle?: string, states?: string[], value?: string, cell?: number, place?: string, address?: string}} Part */
/** @typedef {{depth: number, kind: string, parts: Part[], frame?: string}} Line */
/**
 * Where the walk is. `said`: the text here was given as a name or a message. `owner`: the control that this is in.
 * `wordy`: text is given although only controls were asked for.
 * @typedef {{depth: number, said?: boolean, owner?: El, wordy?: boolean}} Scope
 */

/** @type {Map<string, number>} For each handle in an outline, the newest handle when that outline ended. */
const lastOutlined = new Map();
/** @type {string[]} Those of them that were still on the page when the last outline ended. */ let stillThere = [];
/** @type {WeakMap<El, string>} The handle that each control last had in an outline. */ const outlinedAs = new WeakMap();
/** @type {Set<El>} The popups that were open at the last outline. */ const openPopups = new Set();

const BOXES = new Set(["dialog", "alertdialog", "navigation", "form", "table", "grid", "treegrid", "menu", "listbox", "tablist", "tree", "group", "radiogroup", "region", "tabpanel", "tooltip"]);
const POPUPS = /^(dialog|alertdialog|menu|listbox|tooltip)$/;
const LONGEST_QUESTION = 300; // characters of a dialog whose text is given with its buttons

/** One walk over the page, which gathers its lines. */
class Outliner {
  /** @type {Line[]} */ lines = [];
  /** @type {Part[] | null} The parts of the row that is being read. */ row = null;
  /** @type {WeakMap<Line | Part, El>} */ sources = new WeakMap();
  /** @type {Set<El>} The boxes in which controls that were given are drawn. */ faces = new Set();
  /** @type {{text: string, holder: El, scope: Scope} | null} */ run = null;
  /** @type {Set<El>} The first cell of each row that was given. */ rowsGiven = new Set();
  messages = messagesNow();
  cell = 0;
  spent = 0;
  extra = 0;
  cut = false;

  /** @param {number} budget @param {boolean} interactive @param {boolean} changed only what a step changed is wanted */
  constructor(budget, interactive, changed) {
    this.changed = changed;
    this.budget = budget;
    this.interactive = interactive;
  }

  /** @param {El} el @param {number} depth @param {string} kind @param {Part[]} parts */
  add(el, depth, kind, parts) {
    const entries = this.row ? parts.map((part) => ({ ...part, cell: this.cell })) : [{ depth, kind, parts }];
    for (const entry of entries) this.sources.set(entry, el);
    /** @type {(Line | Part)[]} */ (this.row ?? this.lines).push(...entries);
    if (kind === "row" || kind === "days") return;
    for (const part of parts) this.spent += (part.handle ? 18 : 2) + Math.min(300, (part.name ?? part.text ?? "").length);
  }

  /** Takes back the last entries for as long as they fit, and gives the first of them. @param {(el: El, part: Part) => boolean} fits */
  retract(fits) {
    const entries = /** @type {(Line | Part)[]} */ (this.row ?? this.lines);
    let taken;
    for (let last; (last = entries.at(-1)); entries.pop()) {
      const el = this.sources.get(last), part = "parts" in last ? last.parts[0] : last;
      if (!el || !fits(el, part)) break;
      taken = { depth: "depth" in last ? last.depth : 0, part };
    }
    return taken;
  }

  flush() {
    if (!this.run) return;
    const { holder, scope } = this.run, text = collapseSpace(this.run.text);
    this.run = null;
    if (this.lines.slice(-3).some(({ kind, parts }) => kind === "popup" && parts[0].name === text)) return; // its title
    if (this.row ? text : hasWords(text) && (scope.wordy || !this.interactive)) this.add(holder, scope.depth, "text", [{ text }]);
  }

  /** @param {El} el @param {Scope} scope */
  children(el, scope) {
    let passed = 0;
    for (const child of childrenOf(el)) {
      // Rows stop at the budget, and leave some room for what follows their table.
      if (isElement(child) && this.spent > this.budget && !this.row && child.matches(TABLE_ROW)) passed += 1;
      else if ((this.cut ||= this.spent > this.budget + this.extra && !this.row)) break;
      else if (isElement(child)) this.visit(child, scope);
      else if (child.nodeType === Node.TEXT_NODE && !scope.said && (el.localName !== "details" || el.open) && !this.isInAFace(el)) {
        this.run = { text: (this.run?.text ?? "") + child.nodeValue, holder: this.run?.text.trim() ? this.run.holder : el, scope };
      }
    }
    if (!passed) return;
    this.add(el, scope.depth, "more", [{ text: String(passed) }]);
    this.extra = this.budget / 4;
  }

  /** Whether it only helps to draw a control that was given. An open list does more. @param {El} el */
  isInAFace(el) {
    const line = this.faces.size ? ancestry(el).slice(0, 10) : [], end = line.findIndex((node) => this.faces.has(node));
    return end >= 0 && !line.slice(0, end).some((node) => floats(node) && (node.matches(OPTION_LIST) || !!node.querySelector("li,[role=option]")));
  }

  /** @param {El} el @param {Scope} scope */
  visit(el, scope) {
    if (NEVER_TEXT.has(el.localName)) return;
    if (this.interactive && isForScreenReaders(el)) return;
    if (this.faces.has(el) && (editingHost(el) || el.localName === "iframe")) return;
    if (!rendered(el) && visiblePartOf(el) === el && !namesAnEditor(el)) {
      if (el.checkVisibility()) this.children(el, { ...scope, said: true }); // only invisible: parts of it may show
      return;
    }
    const kind = this.kindOf(el, scope);
    const inner = { ...scope, said: scope.said || (el.localName === "label" && !!el.control) || el.matches("legend,caption") };
    if (attribute(el, "aria-hidden") === "true" && el.nextElementSibling && editingHost(/** @type {El} */ (el.nextElementSibling))) return; // line numbers
    if (!kind && isIconText(el) && hasWords(textOf(parentOf(el) ?? el, isIconText, 50))) return;
    if (!kind && inline(el)) return this.children(el, inner);
    this.flush();
    if (kind) this[kind](el, scope);
    else this.children(el, inner);
    this.flush();
  }

  /** Which method gives the element its line; "" if it has none of its own. @param {El} el @param {Scope} scope */
  kindOf(el, scope) {
    const role = roleOf(el);
    if (el.matches("iframe,frame")) return "frame";
    if (this.isInAFace(el)) return this.messages.has(el) ? "message" : isControl(el) && spokenName(el) && removesAValue(el) ? "control" : "";
    if (role === "textbox" && !takesText(el) && closest(el, DRAWN_SELECT)) return ""; // it only shows the choice
    if ((isControl(el) && (role !== "listbox" || el.localName === "select")) || editingHost(el)) return "control";
    if (!this.row && monthShownBy(el)) return "calendar";
    if (this.messages.has(el)) return "message";
    if (!this.row && isLooseCell(el)) return "record";
    if (this.actsApart(el, scope) && isUsable(el)) return "control";
    if (role === "heading" && !this.row) return "heading";
    if (role === "img" && !el.querySelector("text")) return "picture";
    if (this.row) return "";
    if (el.matches(TABLE_ROW) ? rowOf(el)?.node === el : isRecord(el)) return "record";
    if (BOXES.has(role) && (titleOf(el) || !/^(form|group|region|tabpanel)$/.test(role))) return "box";
    return !scope.owner && !inline(el) && isDropTarget(el) ? "box" : "";
  }

  /** Inside what is already named, only an icon with a click of its own counts, such as a tree's expander. @param {El} el @param {Scope} scope */
  actsApart(el, { said, owner }) {
    return !said || (!!owner && /^(treeitem|tab|)$/.test(roleOf(owner)) && !hasWords(textOf(el)) && visible(el) && clickable(el) && !standsFor(el, owner));
  }

  /** @param {El} el @param {Scope} scope */
  frame(el, { depth }) {
    const parts = [{ role: "iframe", name: attribute(el, "title") || attribute(el, "name") }];
    if (visible(el)) this.lines.push({ depth, kind: "frame", parts, frame: handleOf(el) });
  }

  /** @param {El} el @param {Scope} scope */
  control(el, scope) {
    const face = faceOf(el), drawn = face ?? visiblePartOf(el);
    const isShown = visible(drawn) && (face ? rendered(el) || !isDrawnSelect(el) || el.localName === "select" : attribute(el, "aria-hidden") !== "true" || el.offsetWidth > 1);
    if (!isShown || isPutAway(drawn) || (face && this.faces.has(face)) || yieldsToAnother(el)) return this.children(el, scope);
    const part = partOf(el), before = outlinedAs.get(el);
    if (this.changed && before && standsAsBefore(el, before)) part.handle = before;
    outlinedAs.set(el, String(part.handle));
    const drawing = face && this.retract((source) => holds(face, source) && !(isControl(source) && removesAValue(source)));
    const wrapper = this.retract((source, outer) => onlyWraps(source, outer, el));
    const depth = (wrapper || drawing || scope).depth;
    if (face) this.faces.add(face);
    part.states = [...new Set([...(part.states ?? []), ...(wrapper?.part.states ?? []).filter((state) => /^\w+$/.test(state))])];
    this.add(el, depth, "control", [part]);
    if (el.matches("select,textarea") || editingHost(el)) return;
    this.children(el, { ...scope, depth: depth + 1, owner: el, said: !!spokenName(el) && nameOf(el).length <= LONGEST_NAME || textOf(el) === part.name });
  }

  /** @param {El} el @param {Scope} scope */
  calendar(el, { depth }) {
    this.add(el, depth, "days", calendarAsParts(/** @type {MonthView} */ (monthShownBy(el))));
  }

  /** @param {El} el @param {Scope} scope */
  message(el, scope) {
    this.add(el, scope.depth, "message", [messageAsPart(/** @type {Message} */ (this.messages.get(el)))]);
    this.messages.delete(el);
    this.children(el, { ...scope, depth: scope.depth + 1, said: true });
  }

  /** @param {El} el @param {Scope} scope */
  heading(el, scope) {
    const outer = closest(parentOf(el), HEADING), isSaid = !!outer && textOf(outer) === textOf(el);
    if (textOf(el) && !isSaid) this.add(el, scope.depth, "heading", [{ role: "heading", name: aliasOf(el) ? nameOf(el) : headingText(el), states: [`level=${levelOf(el)}`] }]);
    this.children(el, { ...scope, depth: scope.depth + 1, said: true });
  }

  /** @param {El} el @param {Scope} scope */
  picture(el, { depth, said }) {
    if (nameOf(el) && !said && (this.row || !this.interactive)) this.add(el, depth, "text", [this.row ? { text: nameOf(el) } : { role: "img", name: nameOf(el) }]);
  }

  /** @param {El} el @param {Scope} scope */
  record(el, scope) {
    const cells = isLooseCell(el) ? linesOf(el)[0].filter(Boolean) : el.matches(TABLE_ROW) ? cellsIn(el) : [];
    if (this.rowsGiven.has(cells[0])) return;
    if (cells.length) this.rowsGiven.add(cells[0]);
    const parts = (this.row = /** @type {Part[]} */ ([]));
    this.cell = 0;
    if (!cells.length) this.children(el, { depth: scope.depth });
    cells.forEach((each, index) => ((this.cell = index), this.visit(each, { depth: scope.depth }), this.flush()));
    this.flush();
    this.row = null;
    const isOnlyRead = cells.length > 0 && !parts.some((part) => part.handle) && !cells[0].matches(COLUMN_HEADER);
    if ((clickable(el) && !cells.includes(el)) || (isOnlyRead && parts.length && listensTo(el, "click dblclick contextmenu", true))) parts.unshift({ role: "", handle: handleOf(el), cell: -1 });
    if (parts.length) this.add(el, scope.depth, "row", parts);
  }

  /** @param {El} el @param {Scope} scope */
  box(el, scope) {
    const role = roleOf(el), at = this.lines.length, isTarget = !BOXES.has(role);
    const isNew = POPUPS.test(role) && !openPopups.has(el) && isShowing(el) && ancestry(el).some(floats);
    if (isNew) openPopups.add(el);
    const handle = isTarget || el.matches(`${TABLE},${DIALOG}`) ? handleOf(el) : undefined, name = titleOf(el);
    const states = isTarget ? ["takes drops", ...(name ? [] : [markOf(el)].filter(Boolean))] : [];
    this.add(el, scope.depth, isTarget ? "control" : isNew ? "popup" : "box", [{ role: role || "area", name, handle, states }]);
    const wordy = scope.wordy || (isNew && /dialog|tooltip/.test(role) && textOf(el, isControl).length <= LONGEST_QUESTION);
    this.children(el, { depth: scope.depth + 1, wordy, said: scope.said && !scope.owner });
    this.flush();
    if (this.lines.length === at + 1 && !this.cut && !isTarget && this.sources.get(this.lines[at]) === el) this.lines.pop();
  }
}

/** @param {El} el */
const isShowing = (el) => el.isConnected && visible(el);

/** Whether a control outside a table has only gained words or values about it, which leaves its ref good. @param {El} el @param {string} handle */
function standsAsBefore(el, handle) {
  const then = JSON.parse(issued.get(handle)?.stamp ?? "{}"), now = identityOf(el);
  const isSame = then.role === now.role && then.name === now.name && then.sections[0] === now.sections[0] && then.page.heading === now.page.heading;
  const keys = then.row_kind === "loose" ? then.cells.slice(0, 1) : then.cells; // as in targeting/rows.py
  return isSame && then.row_kind !== "table" && keys.every((/** @type {Cell} */ cell) => cell.editable || now.cells.some(({ text }) => text === cell.text));
}

/** Whether it is a link that skips to the content, or a row of headers, and is kept out of sight. @param {El} el */
function isForScreenReaders(el) {
  if (el.localName === "a") return /^#\w/.test(attribute(el, "href")) && styleOf(el).position === "absolute" && (isUnseen(el) || parseFloat(styleOf(el).top) <= -999);
  return el.localName === "thead" && isUnseen(el) && !el.querySelector(CONTROLS);
}

/** Whether it is a cell of a grid that is drawn column by column, and so has no rows. @param {El} el */
const isLooseCell = (el) => el.matches(NUMBERED_CELL) && tableRowOf(el) === el && !!tableOf(el);

/** An item of a list that has both words and controls. @param {El} el */
const isRecord = (el) => el.matches("li,[role=listitem]") && !!el.querySelector("button,[role=button],input") && !el.querySelector("li,table,[role=listitem]")
  && piecesOf(el).length > 0;

/** A drop zone, or a list of things that can be dragged. @param {El} el */
const isDropTarget = (el) => (takesDrops(el) || isDrawingBoard(el) || holdsDraggables(el)) && !el.querySelector("h1,form,textarea,[contenteditable]") && visible(el);

/** @param {El} el */
const holdsDraggables = (el) => [el.firstElementChild, el.lastElementChild].some((child) => child?.matches("[draggable=true]:not(a,img,tr)"));

/** Whether it is a hidden textarea whose label is that of the editor in its place. @param {El} el */
const namesAnEditor = (el) => el.localName === "textarea" && labelsOf(el).some(visible) && !!editorInPlaceOf(el);

/** The box in which a control is drawn, if other elements do the drawing. @param {El} el */
function faceOf(el) {
  const editor = namesAnEditor(el) || isKeySink(el) ? editorOf(el) : null;
  if (editor) return editor.ownerDocument === document ? editorFace(editor) : /** @type {El} */ (editor.ownerDocument.defaultView?.frameElement);
  if (isDrawnSelect(el)) return frameOf(el);
  if (!el.matches("input[type=checkbox],input[type=radio]")) return null;
  const isOwn = (/** @type {El} */ box) => box.offsetWidth <= 64 && !box.matches(CELL) && !textOf(box) && within(box, CONTROLS).length === 1;
  return (isTransparent(el) && ancestry(el).slice(1, 3).findLast(isOwn)) || (visiblePartOf(el) === el ? null : drawnBoxOf(el));
}

/** Whether another node of the same drawn select stands for it. @param {El} el */
function yieldsToAnother(el) {
  const outer = isDrawnSelect(el) ? (nativeSelectOf(el) ?? closest(parentOf(el), DRAWN_SELECT) ?? el) : null;
  const nodes = outer ? new Set([outer, el, ...[frameOf(outer), ...within(frameOf(outer), ANY_FIELD)].filter((node) => isControl(node) && rendered(node))]) : new Set();
  return nodes.size > 1 && !oneForEachControl([...nodes]).includes(el);
}

/** Whether what was given last is only a wrapper that says the same as a control in it, or holds only an icon. @param {El} outer @param {Part} part @param {El} el */
function onlyWraps(outer, part, el) {
  if (!part.handle || !/^(clickable|gridcell|menuitem|treeitem|link|button)$/.test(part.role ?? "") || !holds(outer, el)) return false;
  if (!isControl(el)) return part.role === "clickable" && !hasWords(nameOf(outer) + textOf(outer)) && outer.childElementCount === 1 && parentOf(el) === outer;
  if (isDropTarget(outer) || checkedOf(el) !== null && part.role === "treeitem") return false;
  return spokenName(outer) ? nameOf(outer) === nameOf(el) : !textOf(outer, isControl);
}

/** A box that only has a message's class may hold any text, such as a mail. @param {Message} message @returns {Part} */
const messageAsPart = ({ text, tone, live, warns }) => ({ role: /error|alert/.test(tone) ? "alert" : tone || live || warns ? "status" : "", text });

/**
 * @param {{handle?: string, interactive?: boolean, budget: number, changed?: boolean, text?: string}} options
 * `changed` keeps to what the last step touched, and `text` to the places that say it.
 */
function outline({ handle, interactive, budget, changed, text }) {
  const walk = new Outliner(budget, !!interactive, !!changed), { lines } = walk;
  for (const popup of openPopups) if (!isShowing(popup)) openPopups.delete(popup);
  for (const start of outlineStarts(handle, changed, text)) {
    if ((walk.cut ||= walk.spent > budget + walk.extra)) break;
    walk.visit(start, { depth: 0 });
    walk.flush();
  }
  // Errors and statuses are given even when the rest is cut short. In a row, "Failed" may only be that record's state.
  const unsaid = handle || changed || text ? [] : [...walk.messages.values()].filter(({ in_row, live }) => !in_row || live);
  for (const message of unsaid) lines.push({ depth: 0, kind: "message", parts: [messageAsPart(message)] });
  inheritHandles(lines.flatMap(({ parts }) => parts));
  for (const { parts } of lines) for (const part of parts) if (part.handle) lastOutlined.set(part.handle, handleCount);
  for (const old of lastOutlined.size > 2 * issued.size ? lastOutlined.keys() : []) if (!issued.has(old)) lastOutlined.delete(old);
  stillThere = [...lastOutlined.keys()].filter(nodeOf);
  return { lines, cut: walk.cut };
}

/** Gives what was only drawn anew the handle that it had, and so its ref. Twins get new ones. @param {Part[]} parts */
function inheritHandles(parts) {
  const stampBy = (/** @type {string | undefined} */ handle) => issued.get(String(handle))?.stamp;
  const fresh = Map.groupBy(parts.filter(({ handle }) => handle && !lastOutlined.has(handle)), ({ handle }) => stampBy(handle));
  const earlier = Map.groupBy(stillThere.filter((handle) => fresh.has(stampBy(handle))), stampBy);
  for (const [stamp, [old, ...twins]] of earlier) {
    const [part, ...others] = /** @type {Part[]} */ (fresh.get(stamp)), entry = issued.get(String(part.handle)), el = nodeOf(String(part.handle));
    if (twins.length || others.length || nodeOf(old) || !entry || !el) continue;
    issued.set(old, entry);
    handles.set(el, (part.handle = old));
  }
}

/** @param {string | undefined} handle @param {boolean | undefined} changed @param {string | undefined} text @returns {El[]} */
function outlineStarts(handle, changed, text) {
  if (handle) return [nodeOf(handle)].filter((el) => !!el);
  const whole = /** @type {El} */ (document.body ?? document.documentElement);
  if (!whole) return []; // a document whose markup has yet to come
  let starts = changed && began ? [...touched].filter((el) => el.isConnected) : [whole];
  if (text) {
    const named = everywhere(CONTROLS).filter((el) => (el.matches("input,select,textarea,[aria-label],[title]") || el.querySelector("[alt]"))
      && nameOf(el).toLowerCase().includes(text.toLowerCase()));
    starts = [...elementsWithText(text, true).pool, ...named].slice(0, 500).map((el) => closest(el, "label")?.control ?? el);
  } else if (!changed && modal()) {
    return [/** @type {El} */ (modal())];
  }
  const widened = new Set(starts.map((el) => (starts.length < 500 && ancestry(el).slice(0, 5).find(monthShownBy))
    || (closest(el, TABLE_ROW) && rowOf(el)?.node) || closest(el, CONTROLS) || (text && rowOf(el)?.kind === "list" && rowOf(el)?.node) || el));
  return [...widened].filter((el) => !ancestry(el).slice(1).some((above) => widened.has(above)))
    .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
}
