// Reads a select that the page draws: what it holds, and what its list offers. surfaces/choices.py describes the answers.

const OPTION = "[role=option],[role=menuitemradio],[role=menuitemcheckbox]";
const RADIO = "input[type=radio],[role=radio]";
const MOST_OPTIONS = 20; // that are described in full
const POPUP_GAP = 80; // pixels between a control and its list

/** @type {{select: El, shown: WeakSet<El>, beside: El[]} | null} What showed before a list was opened. */ let beforeOpening = null;

/** Every element that has words of its own or takes text, through shadow roots. @param {El} root @returns {El[]} */
function textHolders(root) {
  /** @type {El[]} */ const found = [];
  /** @param {El} el */
  const walk = (el) => {
    if (NEVER_TEXT.has(el.localName) || el.localName === "select" || (!el.checkVisibility() && styleOf(el).display !== "contents")) return;
    if (hasOwnText(el) || el.localName === "input") found.push(el);
    for (const child of childrenOf(el)) if (isElement(child)) walk(child);
  };
  walk(root);
  return found;
}

/** Whether nothing about it hides all of its content, as a box does that is folded, clipped or far off. @param {El} el @returns {boolean} */
function isUnfolded(el) {
  return memo("unfolded", el, () => {
    const style = styleOf(el), parent = parentOf(el);
    const isFlat = style.overflowY !== "visible" && style.display !== "inline" && !el.matches("html,body") && (el.offsetHeight <= 1 || el.offsetWidth <= 1);
    return !isFlat && !isUnseen(el) && style.opacity !== "0" && (!parent || (style.position === "fixed" ? !isTransparent(parent) : isUnfolded(parent)));
  });
}

/** @param {El} el */
const canBeSeen = (el) => rendered(el) && isUnfolded(el);

/** The nodes that together make the select: its own, and those in its frame that have the role. @param {El} el */
function nodesOfSelect(el) {
  const frame = frameOf(nativeSelectOf(el) ?? el), outer = closest(el, DRAWN_SELECT);
  const whole = outer && holds(outer, frame) ? outer : frame;
  return { frame: whole, nodes: [...new Set([el, whole, ...within(whole, `${DRAWN_SELECT},input,textarea,[aria-expanded]`)])].filter((node) => !closest(parentOf(node), OPTION_LIST)) };
}

/** The outermost floating box around a part of a list that is not around its control too. @param {El} part @param {El} frame */
function floatingBoxOf(part, frame) {
  const line = ancestry(part), shared = line.findIndex((node) => node !== frame && holds(node, frame) || node === frame);
  return line.slice(0, shared < 0 ? undefined : shared).findLast(floats) ?? null;
}

/** @param {El} one @param {El} other */
function areClose(one, other) {
  const a = one.getBoundingClientRect(), b = other.getBoundingClientRect();
  return a.left < b.right + POPUP_GAP && b.left < a.right + POPUP_GAP && a.top < b.bottom + POPUP_GAP && b.top < a.bottom + POPUP_GAP;
}

/** The boxes that hold the select's list: those that it names, or else those that have appeared beside it. @param {El} el @returns {El[]} */
function popupsOf(el) {
  if (el.matches(LISTBOX)) return [el];
  const { frame, nodes } = nodesOfSelect(el);
  const shows = (/** @type {El} */ box) => textHolders(box).some(canBeSeen);
  const named = nodes.flatMap(popupsNamedBy).filter((box) => !holds(box, frame) && (box.matches(`${OPTION_LIST},${DIALOG}`) || !!box.querySelector(OPTION) || !!floatingBoxOf(box, frame)));
  const own = [...new Set(named.map((box) => floatingBoxOf(box, frame) ?? box))].filter(shows);
  if (own.length) return own;
  const before = beforeOpening?.select === el ? beforeOpening.shown : null;
  // A list that an earlier step opened is known only by its roles.
  const saysOpen = nodes.some((node) => attribute(node, "aria-expanded") === "true");
  const fresh = before ? textHolders(/** @type {El} */ (document.documentElement)).filter((holder) => !before.has(holder)) : saysOpen ? everywhere(OPTION) : [];
  const boxes = fresh.filter(canBeSeen).flatMap((holder) => listAround(holder, frame, before) ?? []);
  return [...new Set(boxes)];
}

/**
 * The list that a text is part of. A search may also have changed a table or a message, and those are no options.
 * @param {El} holder @param {El} frame @param {WeakSet<El> | null} before
 */
function listAround(holder, frame, before) {
  const box = floatingBoxOf(holder, frame), list = closest(holder, OPTION) && closest(holder, OPTION_LIST);
  if (closest(holder, "[role=tooltip]") && !list) return null;
  if (holds(frame, holder)) return box && !liesUnder(frame, middleOf(holder)) && canBeSeen(box) && box.offsetHeight > 0 ? box : null;
  if (list) return box ?? list;
  if (box) {
    // The outermost may be only a layer of no size, at the top of the page.
    const drawn = ancestry(holder).slice(0, ancestry(holder).indexOf(box) + 1).findLast((node) => floats(node) && node.offsetHeight > 0) ?? box;
    return areClose(drawn, frame) && !isMessage(box) ? box : null;
  }
  const sibling = ancestry(frame).slice(0, 2).map((node) => /** @type {El | null} */ (node.nextElementSibling)).find((node) => node && holds(node, holder));
  const isNew = sibling && textHolders(sibling).every((each) => !before?.has(each)) && !closest(holder, "table,[role=grid]");
  return isNew && !isMessage(sibling) ? sibling : null;
}

/** @param {El} el */
function middleOf(el) {
  const box = el.getBoundingClientRect();
  return { clientX: box.left + box.width / 2, clientY: box.top + box.height / 2 };
}

/** The rows of a list. Where none that shows has a role, each block of text is one. @param {El} popup @returns {El[]} */
function optionRowsIn(popup) {
  const holders = textHolders(popup).filter((holder) => holder.localName !== "input" && canBeSeen(holder));
  const rowsBy = (/** @type {string} */ selector) => [...new Set(holders.flatMap((holder) => {
    const row = closest(holder, selector);
    return row && holds(popup, row) && row.getAttribute("role") !== "group" ? row : [];
  }))];
  const marked = rowsBy(`${OPTION},[role=menuitem],[role=treeitem]`).filter((row) => !row.querySelector(OPTION));
  if (marked.length) return marked;
  const plain = [...new Set(holders.map((holder) => plainRowOf(holder, popup)))];
  const invites = (/** @type {El} */ row) => /pointer|not-allowed/.test(styleOf(row).cursor) || isDisabledRow(row);
  return plain.some((row) => styleOf(row).cursor === "pointer") ? plain.filter(invites) : plain;
}

/** The block of a text, with those around it that add nothing to it. @param {El} holder @param {El} popup */
function plainRowOf(holder, popup) {
  const line = ancestry(holder), inner = line.slice(0, line.indexOf(popup)), block = inner.find((node) => !inline(node)) ?? holder;
  const wraps = (/** @type {El} */ node) => node.textContent?.trim() === block.textContent?.trim() && styleOf(node).cursor === styleOf(block).cursor && !node.matches("ul,ol");
  return inner.slice(inner.indexOf(block), inner.indexOf(block) + 2).findLast(wraps) ?? block;
}

/** @param {El} row */
const isDisabledRow = (row) => disabled(row) || styleOf(row).cursor === "not-allowed"
  || ancestry(row).slice(0, 2).some((node) => /(^|[\s_-])disabled($|[\s_-])/.test(attribute(node, "class")) || attribute(node, "data-disabled") === "true");

/** Whether a row is marked as chosen. Some lists mark so the row that is only lit. @param {El} row */
const looksChosen = (row) => row.matches("[aria-selected=true],[aria-checked=true],:checked") || !!row.querySelector(":checked,[aria-checked=true]")
  || (!row.hasAttribute("aria-selected") && /(^|[\s_-])selected($|\s)/.test(attribute(row, "class")));

/** @param {El} row */
const labelOfRow = (row) => (row.matches(RADIO) ? nameOf(row) || nearOf(row)[0] : textOf(row, (part) => isUnseen(part) || (attribute(part, "aria-hidden") === "true" && !part.querySelector("*") && part.offsetWidth < 32), 500) || nameOf(row));

/** The radio buttons that an element stands for, if it is one of them or their group. @param {El} el */
function radiosOf(el) {
  const group = el.matches(RADIO) ? closest(el, "[role=radiogroup]") : el;
  const all = group ? within(group, RADIO) : everywhere(RADIO).filter((other) => other === el || (!!el.name && other.name === el.name && other.form === el.form));
  const radios = all.filter((radio) => visible(visiblePartOf(radio)) && !all.some((inner) => inner !== radio && radio.contains(inner) && visible(inner)));
  return isDrawnSelect(el) || new Set(radios.map((radio) => radio.name || closest(radio, "[role=radiogroup]"))).size > 1 ? [] : radios;
}

/** Whether a text in a select is only its prompt. Some pages keep the class for a value, and change its colour. @param {El} holder @param {El} el @param {El} frame */
function isPlaceholder(holder, el, frame) {
  const line = ancestry(holder).slice(0, ancestry(holder).indexOf(frame) + 1);
  const isCalledSo = line.some((node) => /placeholder/i.test(`${attribute(node, "class")} ${attribute(node, "id")}`) || node.matches("[data-placeholder='']"));
  const isPale = styleOf(holder).color !== styleOf(el).color || line.some((node) => Number(styleOf(node).opacity) < 1);
  return (isCalledSo && (isPale || !el.matches("input"))) || textOf(holder) === (attribute(el, "placeholder") || attribute(el, "aria-placeholder"));
}

/** The texts that a select shows as its values, each with the node that holds it. @param {El} el @returns {{text: string, holder: El}[]} */
function valuesShownIn(el) {
  const { frame, nodes } = nodesOfSelect(el);
  const captions = nodes.flatMap((node) => [...labelsOf(node), ...referents(node, "aria-labelledby").filter((part) => !holds(node, part) && !holds(part, node))]);
  const isPopup = (/** @type {El} */ part) => part.matches(`${OPTION_LIST},[role=alert],[role=status],[role=log]`) && !!closest(part, "*") && floatingBoxOf(part, frame) !== null
    || (floats(part) && part.offsetHeight > 0 && !liesUnder(frame, middleOf(part)));
  const isNoValue = (/** @type {El} */ part) => part.matches("label,legend,input,textarea,select,svg") || (captions.includes(part) && part !== frame && !holds(part, el))
    || !isUnfolded(part) || isPopup(part) || removesAValue(part) || isIconText(part);
  const pieces = piecesOf(frame, isNoValue, 200).filter(({ holder }) => !isPlaceholder(holder, el, frame));
  const field = nodes.find((node) => node.matches("input,textarea") && takesText(node) && node.value.trim() && canBeSeen(node) && !isOutOfReach(node) && liesUnder(frame, middleOf(node)));
  return field && !pieces.some(({ text }) => text === collapseSpace(field.value)) ? [...pieces, { text: collapseSpace(field.value), holder: field }] : pieces;
}

/** The labels of what a drawn select, a listbox or a radio group holds; null for any other element. @param {El} el @returns {string[] | null} */
function heldBy(el) {
  if (!isControl(el) && radiosOf(el).length > 1) return radiosOf(el).filter(checkedOf).map(labelOfRow);
  if (el.matches(LISTBOX)) return within(el, OPTION).filter(looksChosen).map(labelOfRow);
  const native = nativeSelectOf(el);
  if (native && namesItsValues(native)) return [...native.selectedOptions].filter((option) => option.value).map((option) => collapseSpace(option.label));
  return native || isDrawnSelect(el) || usedAsSelect.has(el) ? valuesShownIn(el).map(({ text }) => text) : null;
}

/** A hidden select may only carry values for its form, in options that have no labels. @param {El} select */
const namesItsValues = (select) => [...select.selectedOptions].every((option) => !option.value || option.label.trim());

/** @type {WeakSet<El>} Elements with no role that have shown a list. */ const usedAsSelect = new WeakSet();

/** The cross on the chip that shows this text. @param {El} holder @param {El} frame @param {El[]} others the holders of the other values */
function removerBeside(holder, frame, others) {
  const line = ancestry(holder), isChip = (/** @type {El} */ node) => !others.some((other) => holds(node, other)) && !node.querySelector("input,textarea");
  for (const chip of line.slice(0, line.indexOf(frame)).filter(isChip)) {
    const parts = within(chip, "*").filter((part) => rendered(part) && !holds(part, holder));
    const drawsACross = (/** @type {El} */ part) => removesAValue(part) || (!!part.shadowRoot && within(part, "*").some(removesAValue));
    const remover = parts.find(drawsACross) ?? parts.find((part) => part.matches("button,[role=button]"));
    if (remover) return remover;
  }
  return null;
}

/** The box that scrolls a list. A virtual one may hide its overflow, and draw a bar of its own. @param {El[]} rows @param {El[]} popups */
const listScrollerOf = (rows, popups) => ancestry(rows[0] ?? null).find((node) => popups.some((popup) => holds(popup, node))
  && node.scrollHeight > node.clientHeight + 4 && node.clientHeight > 20 && styleOf(node).overflowY !== "visible");

/** Notes what shows now, so that a list with no roles can be told by its appearing. @param {El} select */
function noteWhatShows(select) {
  const shown = textHolders(/** @type {El} */ (document.documentElement)).filter(canBeSeen), { frame } = nodesOfSelect(select);
  const beside = shown.filter((holder) => areClose(holder, frame) && !liesUnder(frame, middleOf(holder)) && floatingBoxOf(holder, frame));
  beforeOpening = { select, shown: new WeakSet(shown), beside };
}

/** Says whether something that floated beside a select has gone. Only that shows it to have been a list. @param {El} select */
async function shutEarlierList(select) {
  const beside = beforeOpening?.beside ?? [], { frame } = nodesOfSelect(select), outside = parentOf(frame);
  const hasGone = () => beside.some((holder) => !holder.isConnected || !canBeSeen(holder));
  const place = outside && placeBeside(frame, outside);
  if (beside.length && !hasGone()) {
    focused()?.blur();
    if (place) offerPress(place, true);
    await afterReaction();
    await listsAtRest();
  }
  return hasGone();
}

/** How far a list can be scrolled with no row unseen: to the last of those that are drawn without a gap. @param {El} box @param {El[]} rows */
function drawnDepth(box, rows) {
  const { top } = box.getBoundingClientRect();
  const tops = rows.map((row) => row.getBoundingClientRect().top - top).sort((a, b) => a - b);
  return tops.reduce((depth, each) => (each > depth && each - depth < box.clientHeight / 2 ? each : depth), box.clientHeight * 0.8);
}

/** Says whether the list moved. @param {El} el @param {boolean} toTop */
async function scrollList(el, toTop) {
  const popups = popupsOf(el), rows = popups.flatMap(optionRowsIn), box = listScrollerOf(rows, popups), before = box?.scrollTop ?? 0;
  box?.scrollTo({ top: toTop ? 0 : before + drawnDepth(box, rows), behavior: "instant" });
  if (!box || Math.abs(box.scrollTop - before) < 1) return false;
  await afterTwoFrames();
  return true;
}

const afterTwoFrames = async () => void (await nextFrame(), await nextFrame());

/** @type {El | null} */ let leftInList = null;

/** @param {string} handle @param {"forget" | "note" | "shut" | "top" | "on" | "leave" | "return"} use */
async function useList(handle, use) {
  const el = nodeOf(handle);
  if (el && (use === "top" || use === "on")) return scrollList(el, use === "top");
  if (el && use === "shut") return shutEarlierList(el);
  if (use === "forget") beforeOpening = null;
  if (el && use === "note") noteWhatShows(el);
  if (el && use === "leave") {
    // A click on an option may have taken the focus from the field whose loss of it closes the list.
    leftInList = searchFieldOf(nodesOfSelect(el).nodes, popupsOf(el), true) ?? focused();
    leftInList?.focus({ preventScroll: true });
    leftInList?.blur();
  }
  if (use === "return") leftInList?.focus({ preventScroll: true });
  return false;
}

/** Waits until no list is fading or sliding in or out, since it cannot be told whether such a one is open. */
async function listsAtRest() {
  const isBrief = (/** @type {Animation} */ each) => each.playState === "running" && Number(each.effect?.getComputedTiming().endTime) <= 600;
  const isOfAList = (/** @type {Animation} */ each) => {
    const { target, pseudoElement } = /** @type {KeyframeEffect} */ (each.effect);
    return !!target && !pseudoElement && !!target.textContent?.trim() && !(each instanceof CSSTransition && /color|shadow/.test(each.transitionProperty));
  };
  await Promise.allSettled(roots().flatMap((root) => root.getAnimations()).filter((each) => isBrief(each) && isOfAList(each)).map((each) => Promise.race([each.finished, new Promise((done) => setTimeout(done, 600))])));
  memos = new Map();
}

/** The field that narrows a list. @param {El[]} nodes of the select @param {El[]} popups */
function searchFieldOf(nodes, popups, unseenToo = false) {
  const fields = [...popups.flatMap((popup) => within(popup, "input")), ...nodes].filter(takesKeys);
  return fields.find((node) => node === focused()) ?? fields.find((node) => (unseenToo ? rendered(node) : canBeSeen(node) && !isOutOfReach(node)));
}

/** @param {El} el @param {(text: string) => boolean} mayBeIt */
function datalistOf(el, mayBeIt) {
  const options = [...el.list.options].filter((option) => !option.disabled).map((option) => ({ label: collapseSpace(option.label || option.value), value: option.value }));
  return { kind: "datalist", labels: options.map(({ label }) => label), options: options.filter(({ label, value }) => mayBeIt(`${label} ${value}`)) };
}

/** @param {El[]} rows @param {string} label @param {(text: string) => boolean} mayBeIt */
function describeRows(rows, label, mayBeIt) {
  const all = rows.map((row) => ({ row, text: labelOfRow(row), value: attribute(row, "data-value") || attribute(row, "value") }));
  const fitting = all.filter(({ text, value }) => mayBeIt(text) || (!!label && value === label)).sort((a, b) => a.text.length - b.text.length);
  return {
    labels: all.map(({ text }) => text),
    two_lined: all.filter(({ row, text }) => row.firstElementChild && ![text, ""].includes(firstLineOf(row))).map(({ text }) => text),
    marked: all.filter(({ row }) => looksChosen(row)).map(({ text }) => text),
    options: fitting.slice(0, MOST_OPTIONS).map(({ row, text, value }) => ({
      label: text, value, element: factsOf(row), first_line: firstLineOf(row), disabled: isDisabledRow(row), chosen: looksChosen(row),
    })),
  };
}

/** A search may have split an option's words to mark its match, so only a block or a gap ends its name. @param {El} row */
function firstLineOf(row) {
  const first = piecesOf(row)[0]?.holder, block = first && ancestry(first).find((node) => node === row || !inline(node));
  const isMatch = (/** @type {El} */ part) => part.matches("b,strong,em,mark,u");
  return block && !isMatch(block) ? textOf(block, (part) => !inline(part) || part.matches("small")) : "";
}

/** @param {El} select @param {string} value */
function labelOfValue(select, value) {
  const options = [...select.options], isALabel = options.some((option) => lettersAndDigits(option.label) === lettersAndDigits(value));
  return isALabel ? "" : collapseSpace(options.find((option) => option.value === value)?.label);
}

/** @param {El} el @param {El} frame */
function chipsIn(el, frame) {
  const shown = valuesShownIn(el).filter(({ holder }) => !takesText(holder));
  return shown.flatMap(({ text, holder }) => {
    const remover = removerBeside(holder, frame, shown.map((each) => each.holder).filter((other) => other !== holder));
    return remover ? { text, remover } : [];
  });
}

/** Whether its values are drawn as those of a select that takes several: as a list, or as chips that are alike. @param {El} el @param {El} frame */
function showsTokens(el, frame) {
  const lines = valuesShownIn(el).map(({ holder }) => ancestry(holder).slice(0, ancestry(holder).indexOf(frame)));
  if (lines.some((line) => line.some((node) => node.matches(OPTION)) && line.some((node) => node.matches(LISTBOX)))) return true;
  const chips = [...new Set(lines.flatMap((line) => line.find((node) => isChip(node, frame)) ?? []))];
  return chips.some((chip) => chips.some((other) => other !== chip && other.localName === chip.localName && other.className === chip.className));
}

/** @param {string} handle @param {string} label only options and chips that may be this one are described in full */
async function choicesOf(handle, label) {
  await listsAtRest();
  const el = nodeOf(handle);
  if (!el) return null;
  const key = lettersAndDigits(label.replace(/[(（]\d+[)）]$/, "")), mayBeIt = (/** @type {string} */ text) => !!label && lettersAndDigits(text).includes(key);
  const control = factsOf(el), radios = radiosOf(el);
  if (el.list) return { control, ...datalistOf(el, mayBeIt) };
  if (radios.length) return { control, kind: "radios", ...describeRows(radios, label, mayBeIt) };
  const { frame, nodes } = nodesOfSelect(el), native = nativeSelectOf(el), popups = popupsOf(el), rows = popups.flatMap(optionRowsIn);
  if (rows.length) usedAsSelect.add(el);
  const search = searchFieldOf(nodes, popups), chips = popups[0] === el ? [] : chipsIn(el, frame);
  const saysOpen = nodes.some((node) => attribute(node, "aria-expanded") === "true");
  const lists = [...nodes, ...nodes.flatMap(popupsNamedBy), ...popups, ...popups.flatMap((popup) => within(popup, OPTION_LIST))];
  const saysMultiple = lists.some((node) => attribute(node, "aria-multiselectable") === "true") || rows.some((row) => row.querySelector("[type=checkbox]"));
  const described = describeRows(rows, label, mayBeIt), isCertain = !!native && namesItsValues(native);
  return {
    ...described,
    control,
    kind: popups[0] === el ? "listbox" : "popup",
    open: popups.length > 0,
    says_open: saysOpen,
    native: isCertain,
    label_of_value: native && label ? labelOfValue(native, label) : "",
    multiple: native ? native.multiple : saysMultiple || (popups[0] !== el && showsTokens(el, frame)),
    held: isCertain || popups[0] === el ? heldBy(el) : valuesShownIn(el).filter(({ holder }) => holder !== search).map(({ text }) => text),
    marked: isCertain ? [] : described.marked,
    chips: chips.filter(({ text }) => mayBeIt(text)).map(({ text, remover }) => ({ label: text, element: factsOf(remover) })),
    chip_count: chips.length,
    search: search && factsOf(search),
  };
}
