// Reads an open calendar: which months it shows, their days, and what turns them. Few calendars have ARIA roles, so one
// is known by its days, which count from 1 to 28 or more, and by the month and the year that are written above them.

/** @typedef {{days: El[], box: El}} MonthView */

/** The elements that say a small number and nothing else, in page order. @param {Document | ShadowRoot | El} root */
function numberedParts(root) {
  /** @type {{el: El, number: number}[]} */ const parts = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const number = Number(/^\s*(\d\d?)\s*[日일]?\s*$/.exec(node.nodeValue ?? "")?.[1]), el = /** @type {El | null} */ (node.parentElement);
    if (number && el && el.localName !== "option" && rendered(el)) parts.push({ el, number });
  }
  return parts;
}

/** Each run of days that stands in rows of seven. Days of the months around it, and week numbers, are left out. @returns {MonthView[]} */
function monthViews() {
  /** @type {El[][]} */ const runs = [];
  const parts = roots().flatMap(numberedParts);
  const place = (/** @type {El} */ el) => {
    const { left, top, width } = el.getBoundingClientRect();
    return { x: left + width / 2, y: top };
  };
  for (let start = 0; start < parts.length; start++) {
    if (parts[start].number !== 1) continue;
    const days = [parts[start].el];
    const isBelow = (/** @type {El} */ el) => days.length < 7 || Math.abs(place(el).x - place(days[days.length - 7]).x) < 8;
    let last = start;
    for (let at = start + 1; at < parts.length && at <= last + 2; at++) {
      const { el, number } = parts[at];
      const isAWeek = days.length < 7 && parts[at + 1]?.number === number && place(parts[at + 1].el).y === place(el).y;
      if (number === days.length + 1 && !isAWeek && isBelow(el)) (days.push(el), (last = at));
    }
    if (days.length < 28 || days.length > 31 || place(days[27]).y <= place(days[7]).y) continue;
    runs.push(days);
    start = last;
  }
  return runs.map((days) => ({ days, box: /** @type {El} */ (ancestry(days[0]).find((box) => holds(box, days[27]))) }));
}

/** The floating box around a month. @param {El} el @param {El} field */
const popupAround = (el, field) => ancestry(el).filter((box) => !holds(box, field)).findLast((box) => /absolute|fixed/.test(styleOf(box).position) && box.offsetHeight > 0);

const NEARBY = 60; // pixels between a field and its own popup

/** @param {El} one @param {El} other */
function distanceBetween(one, other) {
  const a = one.getBoundingClientRect(), b = other.getBoundingClientRect();
  return Math.hypot(Math.max(a.top - b.bottom, b.top - a.bottom, 0), Math.max(a.left - b.right, b.left - a.right, 0));
}

/** The one button beside a field that says it opens a popup or a calendar. @param {El} field */
function calendarOpeners(field) {
  const box = ancestry(field).slice(1, 3).findLast((each) => within(each, FIELD).filter(visible).length === 1);
  const says = (/** @type {El} */ el) => el.matches("[aria-haspopup],[aria-expanded]") || /calend|date|picker/i.test(`${nameOf(el)} ${iconsOf(el)}`);
  const openers = box ? within(box, "button,img,[role=button]").filter((el) => visible(el) && says(el) && !isSubmit(el) && distanceBetween(el, field) < NEARBY) : [];
  return openers.length === 1 ? openers : [];
}

/** @type {Map<El, string>} The calendars that were open before a field was clicked, and where. They are others'. */
let otherCalendars = new Map();

/** @param {El} box */
const cornerOf = (box) => `${box.offsetLeft},${box.offsetTop}`;

/** @param {El} field */
function noteOtherCalendars(field) {
  const popups = focused() === field || typedIn?.field === field ? [] : monthViews().flatMap(({ box }) => popupAround(box, field) ?? []);
  otherCalendars = new Map(popups.map((box) => [box, cornerOf(box)]));
}

/** The open calendar of a field: one that it names, or else the nearest that floats. @param {El} field @returns {El | null} */
function calendarOf(field) {
  const named = [...referents(field, "aria-controls"), ...referents(field, "aria-owns")];
  const distance = (/** @type {El} */ box) => distanceBetween(box, field);
  const popups = monthViews().flatMap(({ box }) => named.find((each) => holds(each, box)) ?? popupAround(box, field) ?? []);
  const open = popups.filter((box) => ancestry(box).every((each) => styleOf(each).opacity !== "0") && (named.includes(box) || (distance(box) < NEARBY && otherCalendars.get(box) !== cornerOf(box))));
  return open.sort((a, b) => distance(a) - distance(b))[0] ?? null;
}

/** The buttons with words that stand below a calendar's days, such as "OK" and "Today". @param {El} calendar */
function calendarButtons(calendar) {
  const days = monthViews().filter(({ box }) => holds(calendar, box)).flatMap((view) => view.days);
  const bottom = Math.max(...days.map((day) => day.getBoundingClientRect().bottom));
  return within(calendar, "button,[role=button]").filter((el) => visible(el) && el.getBoundingClientRect().top >= bottom && /\p{L}/u.test(textOf(el)));
}

/** The month that a text names, from 1; 0 if it names none or several. @param {string} text @param {El} field */
function monthIn(text, field) {
  const numbered = /(\d\d?) ?[月월]/.exec(text) ?? /^\D*\d{4} ?[-/.] ?(\d\d?)\D*$/.exec(text) ?? /^\D*(\d\d?) ?[-/.] ?\d{4}\D*$/.exec(text);
  if (numbered) return Number(numbered[1]);
  const words = text.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? [];
  for (const language of [declaredLanguage(field) || navigator.language, "en", ...OTHER_LANGUAGES, "zh"]) {
    const isNamed = (/** @type {string} */ name) => words.some((word) => word === name.toLowerCase() || (word.length > 2 && name.toLowerCase().startsWith(word)));
    const months = languageNamed(language).months.flatMap((names, index) => (names.some(isNamed) ? index + 1 : []));
    if (months.length === 1) return months[0];
  }
  return 0;
}

/** All that is written or chosen in a box, outside some of its parts. @param {El} box @param {El[]} skipped @returns {string} */
function writtenIn(box, skipped) {
  if (box.matches("select,input")) return valueOf(box);
  const says = (/** @type {Node} */ node) => (!isElement(node) ? (node.nodeType === Node.TEXT_NODE ? node.nodeValue : "")
    : skipped.includes(node) || !rendered(node) || isUnseen(node) ? "" : ` ${writtenIn(node, skipped)} `);
  return [...childrenOf(box)].map(says).join("");
}

/** Which month a view shows, as "2027-03": by the label of a day, or else by its heading. @param {MonthView} view @param {El} calendar @param {El} field */
function monthOf({ days, box }, calendar, field) {
  const labels = ancestry(days[14]).slice(0, 3).flatMap((el) => [attribute(el, "aria-label"), attribute(el, "title")]);
  const above = ancestry(box).filter((each) => holds(calendar, each));
  const headings = above.flatMap((each) => [attribute(each, "aria-label"), collapseSpace(writtenIn(each, [box]))]);
  for (const text of [...labels, ...headings]) {
    const years = new Set(text.match(/(?<!\d)(?:19|20|21)\d\d(?!\d)/g));
    const month = Number(/\d{4}-(\d\d)-15/.exec(text)?.[1]) || (years.size === 1 && monthIn(text, field));
    if (month) return `${[...years][0]}-${String(month).padStart(2, "0")}`;
  }
  return "";
}

/** What may turn the months: the small things above the days that take a click and name no month or year. @param {El} calendar @param {MonthView[]} views */
function monthTurners(calendar, views) {
  const top = Math.min(...views.map(({ days }) => days[0].getBoundingClientRect().top));
  const fits = (/** @type {El} */ el) => {
    const box = el.getBoundingClientRect();
    const takesAClick = el.matches("button,a,[role=button]") || clickable(el);
    const isAnArrow = !/[\p{L}\p{N}]/u.test(textOf(el)) || /prev|next|back|forward/i.test(`${nameOf(el)} ${attribute(el, "class")}`);
    const opens = el.matches("[aria-haspopup],[aria-expanded],[aria-live]") || /close|clear|cancel|switch|view|mode/i.test(attribute(el, "aria-label"));
    return box.bottom <= top + 2 && box.width < 100 && takesAClick && isAnArrow && !opens && visible(el) && styleOf(el).opacity !== "0" && !disabled(el);
  };
  const all = within(calendar, "*").filter(fits);
  return all.filter((el) => !all.some((outer) => outer !== el && holds(outer, el)));
}

/** The field's open calendar, as surfaces/parts.py describes it. @param {string} handle @param {number} day of the month */
function calendarParts(handle, day) {
  const field = nodeOf(handle), calendar = field && calendarOf(field);
  if (!field || !calendar) return (field ? calendarOpeners(field) : []).map((el) => ({ kind: "opener", el }));
  noteTypedIn(field);
  const views = monthViews().filter(({ box }) => holds(calendar, box));
  const isTurning = calendar.getAnimations({ subtree: true }).some((each) => each.playState === "running" && /transform/.test(Object.keys(/** @type {KeyframeEffect} */ (each.effect).getKeyframes()[0] ?? {}).join()));
  const months = views.map((view) => {
    const shown = view.days[day - 1], cell = shown && ancestry(shown).slice(0, 3).find((el) => el.matches("button,a,td,[role=gridcell],[role=option],[role=button]"));
    return { kind: "month", says: monthOf(view, calendar, field), el: cell ?? shown ?? view.box };
  });
  const years = within(calendar, "select,input").filter((el) => visible(el) && styleOf(el).opacity !== "0" && /^\d{4}$/.test(valueOf(el)));
  return isTurning ? [] : [...months, ...monthTurners(calendar, views).map((el) => ({ kind: "turner", el })),
    ...years.map((el) => ({ kind: "year", says: valueOf(el), el })), ...calendarButtons(calendar).map((el) => ({ kind: "button", el })),
    ...clockSegments(calendar)];
}
