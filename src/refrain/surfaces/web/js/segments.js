// Reads a date or a time that is cut into segments, each a field of its own. Their ranges say which is which.

/** @param {El} el */
const highestOf = (el) => Number(attribute(el, "aria-valuemax") || attribute(el, "max"));

/** @param {El[]} segments @returns {{kind: string, says: string, el: El}[]} */
function namedSegments(segments) {
  const kinds = /** @type {string[]} */ ([]);
  segments.forEach((el, at) => {
    const highest = highestOf(el), isBeforeMinutes = !!segments[at + 1] && highestOf(segments[at + 1]) === 59;
    const afterClock = /minute|second/.test(kinds.at(-1) ?? "");
    if (highest === 59) kinds.push(kinds.at(-1) === "minute" ? "second" : "minute");
    else if (isBeforeMinutes && highest <= 24) kinds.push("hour");
    else if (highest >= 28) kinds.push(highest <= 31 ? "day" : "year");
    else kinds.push(highest === 12 && !(afterClock && /\p{L}/u.test(textOf(el)) && !/^m+$/i.test(textOf(el))) ? "month" : "half");
  });
  const says = (/** @type {El} */ el) => (el.localName === "input" ? el.value : /\d/.test(textOf(el)) || attribute(el, "aria-valuenow") ? textOf(el) : "");
  return segments.map((el, at) => ({ kind: kinds[at], says: kinds[at] === "half" ? textOf(el) : says(el), el }));
}

/** The group of segments that an element is, holds, or is the hidden field of. @param {El} el */
function segmentGroup(el) {
  const isBacking = el.localName === "input" && attribute(el, "aria-hidden") === "true";
  const box = isBacking ? parentOf(el) : isControl(el) && roleOf(el) !== "combobox" ? null : el;
  const segments = box?.querySelector("[role=spinbutton]") ? within(box, "[role=spinbutton]").filter(visible) : [];
  const isWhole = box && segments.length > 1 && segments.length <= 14 && within(box, FIELD).every((field) => segments.includes(field) || field.tabIndex < 0 || !visible(field));
  const named = isWhole ? namedSegments(segments) : [];
  return named.some(({ kind }) => kind === "month" || kind === "minute") ? named : [];
}

/** What the segments say together, with the marks between them. @param {ReturnType<typeof namedSegments>} segments */
function segmentsText(segments) {
  const box = /** @type {El} */ (ancestry(segments[0].el).find((each) => segments.every(({ el }) => holds(each, el))));
  const marks = /[\u200b-\u200f\u2066-\u2069]/g;
  const isEmpty = segments.every(({ says }) => !/\d/.test(says));
  return isEmpty ? "" : collapseSpace(writtenIn(box, within(box, "button,input[aria-hidden=true]")).replace(marks, "")).replace(/ ?([/.:-]) ?/g, "$1");
}

/** The hour and the minute of a calendar, and what switches the half of the day. @param {El} calendar */
function clockSegments(calendar) {
  const fields = within(calendar, "input[type=number],[role=spinbutton]").filter((el) => visible(el) && highestOf(el) > 0 && highestOf(el) < 60);
  const half = within(calendar, "*").filter((el) => visible(el) && !el.childElementCount && /^[ap]m$/i.test(textOf(el)));
  return [...namedSegments(fields), ...(fields.length && half.length === 1 ? [{ kind: "half", says: textOf(half[0]), el: half[0] }] : [])];
}
