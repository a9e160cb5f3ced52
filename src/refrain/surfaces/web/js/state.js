// Reads back what a control holds, as surfaces/control_state.py describes it.

/** @type {WeakMap<El, string>} The text that each field was last given. */ const typed = new WeakMap();
/** @type {WeakSet<El>} Boxes whose click has changed other boxes too. */ const leaders = new WeakSet();
/** @type {{box: El, ticks: number} | null} The box that is about to be clicked, and how many were ticked before. */
let ticking = null;

const countTicks = () => everywhere("input[type=checkbox]:checked,[role=checkbox][aria-checked=true]:not(input)").length;

/** @param {El} el */
const noteTicks = (el) => void (ticking = checkedOf(el) === null ? null : { box: el, ticks: countTicks() });

/** Whether a box shows any sign of standing for others, as "Select all" does. @param {El} el */
function standsForOthers(el) {
  if (halfTicked(el) || (ticking?.box === el && Math.abs(countTicks() - ticking.ticks) > 1)) leaders.add(el);
  return leaders.has(el) || el.hasAttribute("aria-controls") || !!closest(el, "thead,th,legend,[role=columnheader],[role=tree]");
}

/** @type {WeakMap<El, {id: string, name: string, key: string}>} How each control was known when it was last read. */
const knownAs = new WeakMap();

/** A label may gain a value or a complaint, and a control that is drawn anew may get another generated id. @param {El} el */
function lastingName(el) {
  const id = attribute(el, "id"), name = nameOf(el).replace(/\d+/g, ""), before = knownAs.get(el);
  if (before?.id === id && (id || name.includes(before.name) || before.name.includes(name))) return before.key;
  const key = id && (before || !/[\d:«]|^_r_/.test(id)) ? id : name;
  knownAs.set(el, { id, name, key });
  return key;
}

/** The values of a drawn select as its markup has them, seen or not: tokens, marked options, or hidden inputs. @param {El} el */
function valuesCountedIn(el) {
  const { frame, nodes } = nodesOfSelect(el), lists = nodes.flatMap(popupsNamedBy).filter((list) => !holds(frame, list) || floatingBoxOf(list, frame));
  const said = (/** @type {El} */ row) => collapseSpace(row.textContent) || nameOf(row);
  const tokens = within(frame, OPTION).filter((row) => !floatingBoxOf(row, frame)).map(said);
  const marked = lists.flatMap((list) => within(list, OPTION)).filter(looksChosen).map(said);
  const inputs = within(frame, "input[type=hidden]").flatMap((input) => input.value.split(","));
  return [tokens, marked, inputs].find((values) => values.length) ?? [];
}

/** What a node stands for, by things that filling in its form does not change. @param {El} el */
function lastingIdentity(el) {
  const kind = rowOf(el)?.kind;
  const keys = kind === "table" || kind === "list" ? cellsOf(el).filter((cell) => !cell.editable && !cell.own).slice(0, 3) : [];
  const row = keys.filter((cell, at) => !at || (kind === "table" && !/\d/.test(cell.text))).map((cell) => cell.text);
  // After a person has acted, what the controls hold is theirs.
  return JSON.stringify([attribute(el, "name") || lastingName(el), columnOf(el), row, actedAt]);
}

/** The text about an empty field, where a list or a tag field shows what was chosen. @param {El} el @param {El} box */
function textBeside(el, box) {
  const popups = popupsNamedBy(el);
  const isAList = (/** @type {El} */ part) => floats(part) && !holds(part, el)
    && (part.matches("ul,[role=listbox],[role=menu]") || !!part.querySelector("[role=option]"));
  return textOf(box, (part) => popups.includes(part) || isAList(part) || part.matches("[role=alert],[role=option]:not([aria-selected=true])"));
}

/** The chosen options, where the page marks them and does not only show a text. @param {El} el */
function chosenIn(el) {
  if (el.localName === "select") return [...el.selectedOptions].map((option) => collapseSpace(option.label));
  if (el.matches(RADIO)) return radiosOf(el).filter(checkedOf).map(labelOfRow); // `select` takes one for its group
  return nativeSelectOf(el) || el.matches(`${LISTBOX},[role=radiogroup],fieldset`) ? (heldBy(el) ?? []) : [];
}

/** Of a native select that is back at its start: the labels that the step has drawn elsewhere, each as a line. @param {El} el */
function optionsAdded(el) {
  if (el.localName !== "select" || el.selectedIndex > 0) return [];
  const drawn = [...touched].filter((each) => !each.contains(el) && !el.contains(each) && visible(each)).slice(0, 50);
  const lines = drawn.flatMap((each) => (each.innerText ?? "").split(/[\n\t]/)).map((line) => collapseSpace(line).replace(/ ?[:×✕]$/, ""));
  return [...el.options].map((option) => collapseSpace(option.label)).filter((label) => lines.includes(label));
}

/** @param {string} handle */
function stateOf(handle) {
  const el = nodeOf(handle);
  const drawn = el && drawnState(el);
  if (!el || drawn?.value === null) return null;
  const box = parentOf(parentOf(el) ?? el) ?? el, given = typed.get(el), checked = checkedOf(el), held = heldBy(el);
  // A code that is typed into one box runs on into the boxes beside it.
  const digits = el.maxLength === 1 && Number(given?.length) > 1 ? within(box, "input[maxlength='1']") : [];
  const value = (digits.length > 1 ? digits.slice(digits.indexOf(el)) : [(!held && fieldWrappedBy(el)) || el]).map(valueOf).join("");
  const respelled = value !== given && takesText(el) && !isPassword(el) && value.length <= 200 && /\p{Nd}/u.test(value + given);
  return {
    value,
    checked,
    mixed: halfTicked(el),
    independent: checked !== null && !standsForOthers(el),
    chosen: chosenIn(el),
    held: held ?? [],
    counted: held && !nativeSelectOf(el) ? valuesCountedIn(el) : [],
    calendar: monthsShownFor(el, given ?? ""),
    added: optionsAdded(el),
    numbered_options: within(el, "option,[role=option]").map((option) => collapseSpace(option.label ?? nameOf(option))).filter((label) => /\d/.test(label)),
    beside: value.trim() ? "" : (held?.join(", ") ?? textBeside(el, box)),
    hidden: !visible(visiblePartOf(el)),
    focused: focused() === el,
    recycled: JSON.parse(issued.get(handle)?.stamp ?? "{}").name !== nameOf(el),
    identity: lastingIdentity(el),
    locale: respelled ? localeOf(el) : undefined,
    ...drawn,
  };
}

/** A label may name the box around a field, and not the field. @param {El} el */
function fieldWrappedBy(el) {
  const fields = isControl(el) || isDrawnSelect(el) || valueOf(el) ? [] : within(el, "input,textarea,select").filter(visible);
  return fields.length === 1 && takesText(fields[0]) && !isPassword(fields[0]) ? fields[0] : null;
}

/** @param {string[]} handles */
const statesOf = (handles) => handles.map(stateOf);
